//! Gemini CLI's settings and installed extensions, laid out as version 0.72.0 does.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::folder::Folder;
use super::sandbox::Sandbox;

impl Sandbox {
    /// Adds to the user's `settings.json`.
    pub fn gemini_settings(&self, settings: &Value) -> PathBuf {
        self.gemini.merge_json("settings.json", settings)
    }

    /// Installs an extension, with `hooks` as its `hooks/hooks.json`. Returns the copy that runs.
    pub fn gemini_extension(&self, name: &str, hooks: &Value) -> Folder {
        let extension = self.gemini.folder("extensions").folder(name);
        extension.write_json(
            "gemini-extension.json",
            &json!({"name": name, "version": "1.0.0"}),
        );
        extension.write_json("hooks/hooks.json", hooks);
        extension
    }
}
