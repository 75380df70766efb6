//! What `vendor` did.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{BAD, GOOD, display_path, hook_line};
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
    text.extend(
        vendored
            .wrapped_hooks
            .iter()
            .map(|hook| format!("{GOOD}pointed{GOOD:#} at it: {}\n", hook_line(hook))),
    );
    text += if vendored.wrapped_hooks.is_empty() {
        "No hook had to change.\n"
    } else {
        ""
    };
    let _ = writeln!(
        text,
        "Commit it with its exec bits (git add --chmod=+x {folder}/hookwright-run*), and run `hookwright check`."
    );
    if !vendored.missing_platforms.is_empty() {
        let (release, missing) = (
            display_path(&vendored.release),
            vendored.missing_platforms.join(", "),
        );
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: {release} has no launcher for {missing}. Hooks that use it do not run there."
        );
    }
    text
}
