//! What `vendor` did.

use std::fmt::Write;

use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::findings::display_path;
use super::list::hook_lines;
use super::port::{left_out_json, left_out_text, ported_json, ported_text};
use super::terminal::{BAD, GOOD};
use crate::commands::vendor::copy_launcher::VendorResult;
use crate::commands::vendor::other_hosts::HostFiles;

pub fn json(vendored: &VendorResult) -> Value {
    json!({
        "version": 1,
        "folder": vendored.folder.to_string_lossy(),
        "platforms": vendored.platforms,
        "missing": vendored.missing_platforms,
        "pointed": vendored.wrapped_hooks.iter().map(|hook| &hook.id).collect::<Vec<_>>(),
        "hosts": vendored.other_hosts.iter().map(host_json).collect::<Vec<_>>(),
    })
}

fn host_json(written: &HostFiles) -> Value {
    let ported = written.ported.iter();
    json!({
        "host": written.host.name().as_str(),
        "file": written.hooks_file.to_string_lossy(),
        "moved_to": written.moved_to.as_ref().map(|path| path.to_string_lossy()),
        "ported": ported.map(|(hook, losses)| ported_json(hook, losses)).collect::<Vec<_>>(),
        "not_ported": left_out_json(&written.left_out),
    })
}

fn host_text(written: &HostFiles) -> String {
    let (name, file) = (
        written.host.display_name(),
        display_path(&written.hooks_file),
    );
    let mut text = String::new();
    if let Some(new) = &written.moved_to {
        let new = display_path(new);
        let _ = writeln!(
            text,
            "{GOOD}moved{GOOD:#} your hooks to {new}, since {name} reads only {file}"
        );
    }
    let _ = writeln!(text, "{GOOD}wrote{GOOD:#} {file} for {name}");
    let ported = written.ported.iter().map(|(hook, losses)| (hook, losses));
    text + &ported_text("ported", &ported.collect::<Vec<_>>()) + &left_out_text(&written.left_out)
}

pub fn text(vendored: &VendorResult) -> String {
    let folder = display_path(&vendored.folder);
    let mut text = format!(
        "{GOOD}copied{GOOD:#} the launcher for {} into {folder}\n",
        vendored.platforms.join(", ")
    );
    if !vendored.wrapped_hooks.is_empty() {
        let _ = writeln!(text, "{GOOD}pointed{GOOD:#} at it:");
        let _ = writeln!(text, "{}", hook_lines(&vendored.wrapped_hooks).join("\n"));
    }
    if vendored.wrapped_hooks.is_empty() && vendored.other_hosts.is_empty() {
        text += "No hook had to change.\n";
    }
    text.extend(vendored.other_hosts.iter().map(host_text));
    text += &with_command_name(&format!(
        "Commit it with its exec bits (git add --chmod=+x {folder}/hookwright-run*), and run `hookwright check`.\n"
    ));
    if !vendored.missing_platforms.is_empty() {
        let release = display_path(&vendored.release);
        let missing = vendored.missing_platforms.join(", ");
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: {release} has no launcher for {missing}. Hooks that use it do not run there."
        );
    }
    text
}
