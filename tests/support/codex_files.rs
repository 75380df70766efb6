//! Codex's configuration and installed plugins, laid out as version 0.177.3 does.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::folder::Folder;
use super::sandbox::Sandbox;

impl Sandbox {
    /// Writes the user's `hooks.json`.
    pub fn codex_hooks(&self, hooks: &Value) -> PathBuf {
        self.codex.write_json("hooks.json", hooks)
    }

    /// Adds lines to the end of the user's `config.toml`.
    pub fn codex_config(&self, lines: &str) -> PathBuf {
        let before = std::fs::read_to_string(self.codex.join("config.toml")).unwrap_or_default();
        self.codex
            .write("config.toml", format!("{before}{lines}\n"))
    }

    /// Has Codex look at the project's `.codex` folder.
    pub fn codex_trusts_project(&self) {
        self.codex_config(&format!(
            "[projects.{}]\ntrust_level = \"trusted\"",
            json!(self.spell(&self.project))
        ));
    }

    /// Installs and enables `NAME@market` 1.0.0, with `hooks` as its `hooks/hooks.json`. None of them is approved.
    /// Returns the folder in the cache, which is the one that runs.
    pub fn codex_plugin(&self, name: &str, hooks: &Value) -> Folder {
        let plugin = self
            .codex
            .folder("plugins/cache/market")
            .folder(name)
            .folder("1.0.0");
        plugin.write_json(
            ".codex-plugin/plugin.json",
            &json!({"name": name, "version": "1.0.0"}),
        );
        plugin.write_json("hooks/hooks.json", hooks);
        self.codex_config(&format!("[plugins.\"{name}@market\"]\nenabled = true"));
        plugin
    }

    /// Approves the first Stop hook in the user's `hooks.json`, which must have a `timeout`.
    pub fn codex_approves_stop_hook(&self) {
        let entry = &self.codex.read_json("hooks.json")["hooks"]["Stop"][0]["hooks"][0];
        let handler = json!({"async": false, "command": entry["command"], "timeout": entry["timeout"], "type": "command"});
        let declaration = json!({"event_name": "stop", "hooks": [handler]}).to_string();
        let hash = hookwright_core::repair::sha256_hex(declaration.as_bytes());
        let key = format!("{}:stop:0:0", self.spell(self.codex.join("hooks.json")));
        self.codex_approves(&key, &format!("sha256:{hash}"));
    }

    /// Records an approval as Codex does. `key` and `hash` are those in Codex's own list of hooks.
    pub fn codex_approves(&self, key: &str, hash: &str) {
        // A plugin's hook has two: one of its entry and one of the plugin's files.
        let hashes = ["trusted_hash", "trusted_content_hash"]
            .into_iter()
            .zip(hash.split('/'));
        let lines: String = hashes
            .map(|(name, hash)| format!("\n{name} = \"{hash}\""))
            .collect();
        self.codex_config(&format!("[hooks.state.{}]{lines}", json!(key)));
    }
}
