//! What `vendor` did.

use std::fmt::Write;

use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::findings::display_path;
use super::list::hook_lines;
use super::terminal::{BAD, GOOD};
use crate::commands::vendor::copy_launcher::VendorResult;

pub fn json(vendored: &VendorResult) -> Value {
    json!({
        "version": 1,
        "folder": vendored.folder.to_string_lossy(),
        "platforms": vendored.platforms,
        "missing": vendored.missing_platforms,
        "pointed": vendored.wrapped_hooks.iter().map(|hook| &hook.id).collect::<Vec<_>>(),
    })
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
    if vendored.wrapped_hooks.is_empty() {
        text += "No hook had to change.\n";
    }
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
