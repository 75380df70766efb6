//! What `vendor` did.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{BAD, GOOD, hook_line, shown};
use crate::author::vendor::Vendored;

pub fn json(vendored: &Vendored) -> Value {
    json!({
        "version": 1,
        "folder": vendored.folder.to_string_lossy(),
        "platforms": vendored.platforms,
        "missing": vendored.missing,
        "pointed": vendored.pointed.iter().map(|hook| &hook.id).collect::<Vec<_>>(),
    })
}

pub fn text(vendored: &Vendored) -> String {
    let folder = shown(&vendored.folder);
    let mut text = format!(
        "{GOOD}copied{GOOD:#} the launcher for {} into {folder}\n",
        vendored.platforms.join(", ")
    );
    text.extend(
        vendored
            .pointed
            .iter()
            .map(|hook| format!("{GOOD}pointed{GOOD:#} at it: {}\n", hook_line(hook))),
    );
    text += if vendored.pointed.is_empty() {
        "No hook had to change.\n"
    } else {
        ""
    };
    let _ = writeln!(
        text,
        "Commit it with its exec bits (git add --chmod=+x {folder}/hookwright-run*), and run `hookwright check`."
    );
    if !vendored.missing.is_empty() {
        let (release, missing) = (shown(&vendored.release), vendored.missing.join(", "));
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: {release} has no launcher for {missing}. Hooks that use it do not run there."
        );
    }
    text
}
