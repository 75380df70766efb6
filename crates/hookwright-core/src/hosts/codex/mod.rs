//! Codex, as measured on 0.177.3.

mod approval;
mod config;
mod events;
mod fingerprint;
mod folders;
mod hooks_file;
mod launch;
mod layers;
mod package;
mod plugin;
mod project;
mod runtime;
mod schema;
mod transcript;
mod version;

use std::path::{Path, PathBuf};

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use self::folders::config_dir;
use super::reader::InventoryReader;
use super::variable_file::{self, BASH_START_UP, DOTENV, ZSH_START_UP};
use super::{
    CommandForm, Host, HostWriter, InstallPaths, Matcher, MatcherSubject, PortLayout, SearchRoots,
};
use crate::fs::Files;
use crate::model::{Hook, Inventory, Owner};
use crate::target::Target;

pub(super) use transcript::Transcripts;

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> HostName {
        HostName::Codex
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        config_dir(roots)
    }

    fn discover(&self, roots: &SearchRoots, files: &Files) -> Inventory {
        let mut inventory = roots.empty_inventory(self.name(), config_dir(roots));
        let os = roots.environment.os();
        inventory.detect_host_presence(
            files,
            [roots.project.join(".codex"), layers::managed_folder(roots)],
        );
        if !inventory.is_host_present {
            return inventory;
        }
        inventory.loses_exit_2 =
            os == Os::Windows && version::loses_exit_2_on_windows(files, &inventory.config_dir);
        let dotenv = inventory.config_dir.join(DOTENV);
        let owner = Owner::Machine.unless_shared(files, &inventory.config_dir, &dotenv);
        inventory.variable_files = vec![variable_file::read(
            files,
            dotenv,
            owner,
            &[BASH_START_UP, ZSH_START_UP],
        )];
        let mut reader = InventoryReader {
            files,
            schema: &schema::CodexSchema { os },
            inventory,
        };
        let config = layers::read(&mut reader, roots);
        plugin::read_installed(&mut reader, &config);
        schema::mark_skipped_hooks(&mut reader, os);
        reader.mark_disabled(|hook| config.switches_off(hook));
        approval::resolve_approvals(&mut reader, &config);
        reader.inventory
    }

    fn package_layout(&self) -> &'static super::package_layout::PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn super::runtime::HostRuntime {
        &Self
    }

    fn port_layout(&self) -> Option<&'static PortLayout> {
        Some(&PortLayout {
            user_file: "hooks.json",
            user_plugin: None,
            plugin_file: "hooks/codex.json",
            preferred_manifests: &[],
        })
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        Some(&Self)
    }

    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher {
        events::matcher(text, subject)
    }

    /// An update only adds a folder beside the version that runs.
    fn watched_paths(&self, _: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf> {
        let caches = inventory
            .plugins
            .iter()
            .filter_map(|plugin| plugin.root.parent().map(Path::to_owned));
        ["config.toml", "hooks.json"]
            .map(|name| inventory.config_dir.join(name))
            .into_iter()
            .chain(caches)
            .collect()
    }

    fn tool_call_variable(&self) -> Option<&'static str> {
        Some("CODEX_TOOL_CALL_ID")
    }

    fn how_to_approve(&self) -> &'static str {
        "Start `codex` and answer its review, or type /hooks there."
    }

    /// Any new file in a version's folder ends the plugin's approvals, and a folder beside it can become the plugin.
    fn temp_file_folder<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.ancestors()
            .filter(|folder| folder.ends_with("plugins/cache"))
            .last()?
            .parent()
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "Codex reads hooks when a session starts: restart it, and approve changed hooks when it asks (or type /hooks)."
    }
}

impl HostWriter for Codex {
    fn rewrite_command(
        &self,
        hook: &Hook,
        form: &CommandForm,
        _: &Inventory,
        target: &dyn Target,
    ) -> Vec<TextEdit> {
        launch::rewrite(hook, form, target)
    }

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        InstallPaths {
            hooks_file: inventory.config_dir.join("hooks.json"),
            manifest: None,
            skill: inventory
                .config_dir
                .join("skills")
                .join("hookwright")
                .join("SKILL.md"),
            prompt_event: "UserPromptSubmit",
            stop_events: &["Stop"],
        }
    }

    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        os: Os,
        _: bool,
    ) -> Vec<(&'static str, Value)> {
        let (key, launcher) = match os {
            Os::Windows => (
                launch::WINDOWS_KEYS[0],
                format!("& \"${{env:PLUGIN_ROOT}}/{path}.exe\""),
            ),
            _ => ("command", format!("\"$PLUGIN_ROOT/{path}\"")),
        };
        let entry = if os == Os::Windows {
            entry.clone()
        } else {
            launch::for_login_shell(entry)
        };
        vec![(
            key,
            format!("{launcher} {}", entry.to_shell_args(os)).into(),
        )]
    }

    fn how_to_disable(&self, _: &Hook) -> String {
        "Start `codex`, type /hooks, and switch it off there.".into()
    }
}
