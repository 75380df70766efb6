//! Claude Code's settings and installed plugins, laid out as version 2.1.358 does.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::folder::Folder;
use super::sandbox::Sandbox;

const MARKETPLACE: &str = "market";
const INSTALLED_AT: &str = "2026-01-01T00:00:00.000Z";

impl Sandbox {
    /// Adds to the user's `settings.json`, keeping the plugins that are enabled there.
    pub fn user_settings(&self, settings: &Value) -> PathBuf {
        self.claude.merge_json("settings.json", settings)
    }

    /// Adds to the project's `.claude/settings.json`.
    pub fn project_settings(&self, settings: &Value) -> PathBuf {
        self.project.merge_json(".claude/settings.json", settings)
    }

    /// Adds to the project's `.claude/settings.local.json`.
    pub fn local_settings(&self, settings: &Value) -> PathBuf {
        self.project
            .merge_json(".claude/settings.local.json", settings)
    }

    /// Creates the machine-wide folder in which an administrator puts `managed-settings.json`.
    pub fn managed_folder(&self) -> Folder {
        self.system.folder(match std::env::consts::OS {
            "macos" => "Library/Application Support/ClaudeCode",
            "windows" => "Program Files/ClaudeCode",
            _ => "etc/claude-code",
        })
    }

    /// Installs and enables `NAME@market` 1.0.0 from a git marketplace, with `hooks` as its `hooks/hooks.json`.
    /// Returns the folder in the cache, which is the one that runs.
    pub fn claude_plugin(&self, name: &str, hooks: &Value) -> Folder {
        self.claude_plugin_version(name, "1.0.0", hooks)
    }

    /// The same at any version. As after an update, an earlier version's folder stays behind, orphaned.
    pub fn claude_plugin_version(&self, name: &str, version: &str, hooks: &Value) -> Folder {
        let plugins = self.claude.folder("plugins");
        let versions = plugins.folder("cache").folder(MARKETPLACE).folder(name);
        for earlier in versions.read_dir().expect("it was just made").flatten() {
            Folder::new(earlier.path()).write(".orphaned_at", "1767225600000");
        }
        versions.remove(version);
        let plugin = versions.folder(version);
        let manifest = json!({"name": name, "version": version});
        plugin.write_json(".claude-plugin/plugin.json", &manifest);
        plugin.write_json("hooks/hooks.json", hooks);

        let (id, source) = (format!("{name}@{MARKETPLACE}"), format!("./plugins/{name}"));
        self.offer_in_marketplace(&plugins, &source, &manifest);
        let record = json!({
            "scope": "user",
            "installPath": self.spell(&plugin),
            "version": version,
            "installedAt": INSTALLED_AT,
            "lastUpdated": INSTALLED_AT,
            "gitCommitSha": "1".repeat(40),
            "entryDeclarations": {"strict": true, "relativeSource": source},
        });
        plugins.merge_json(
            "installed_plugins.json",
            &json!({"version": 2, "plugins": {&id: [record]}}),
        );
        self.user_settings(&json!({"enabledPlugins": {&id: true}}));
        plugin
    }

    fn offer_in_marketplace(&self, plugins: &Folder, source: &str, manifest: &Value) {
        const CATALOGUE: &str = ".claude-plugin/marketplace.json";
        let clone = plugins.folder("marketplaces").folder(MARKETPLACE);
        if !clone.join(CATALOGUE).exists() {
            clone.write_json(
                CATALOGUE,
                &json!({"name": MARKETPLACE, "owner": {"name": "tests"}, "plugins": []}),
            );
            let origin = json!({"source": "git", "url": "https://git.invalid/market.git"});
            let known = json!({"source": origin, "installLocation": self.spell(&clone), "lastUpdated": INSTALLED_AT});
            plugins.merge_json("known_marketplaces.json", &json!({MARKETPLACE: known}));
            self.user_settings(
                &json!({"extraKnownMarketplaces": {MARKETPLACE: {"source": origin}}}),
            );
        }
        let mut catalogue = clone.read_json(CATALOGUE);
        let entries = catalogue["plugins"]
            .as_array_mut()
            .expect("the catalogue lists its plugins");
        entries.retain(|entry| entry["name"] != manifest["name"]);
        entries.push(json!({"name": manifest["name"], "source": source}));
        clone.write_json(CATALOGUE, &catalogue);
        clone
            .folder(source)
            .write_json(".claude-plugin/plugin.json", manifest);
    }
}
