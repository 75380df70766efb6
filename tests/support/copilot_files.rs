//! Copilot CLI's hooks and installed plugins, laid out as version 1.0.102 does.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::folder::Folder;
use super::sandbox::Sandbox;

impl Sandbox {
    /// Writes a file in the user's `hooks` folder.
    pub fn copilot_hooks(&self, hooks: &Value) -> PathBuf {
        self.copilot.write_json("hooks/mine.json", hooks)
    }

    /// Has Copilot CLI run the project's hooks.
    pub fn copilot_trusts_project(&self) {
        let trusted = json!({"trustedFolders": [self.spell(&self.project)]});
        self.copilot.merge_json("config.json", &trusted);
    }

    /// Installs a Claude Code plugin as `NAME@market`, with `hooks` as its `hooks/hooks.json`. Returns the copy that runs.
    pub fn copilot_plugin(&self, name: &str, hooks: &Value) -> Folder {
        let plugin = self.copilot.folder("installed-plugins/market").folder(name);
        plugin.write_json(".claude-plugin/plugin.json", &json!({"name": name}));
        plugin.write_json("hooks/hooks.json", hooks);
        self.copilot.merge_json("config.json", &json!({}));
        let mut config = self.copilot.read_json("config.json");
        let earlier = config["installedPlugins"].as_array().cloned();
        let mut installed = earlier.unwrap_or_default();
        installed.retain(|entry| entry["name"] != name);
        installed.push(json!({
            "name": name, "marketplace": "market", "installed_at": "2026-01-01T00:00:00Z", "enabled": true,
            "cache_path": self.spell(&plugin),
        }));
        config["installedPlugins"] = installed.into();
        self.copilot.write_json("config.json", &config);
        plugin
    }
}
