//! Gemini CLI, as measured on 0.72.0.

mod extension;
mod folders;
mod launch;
mod package;
mod runtime;
mod schema;
mod settings;
mod transcript;
mod variable_file;

use std::path::PathBuf;

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use self::folders::config_dir;
use super::reader::InventoryReader;
use super::transcript::RowParser;
use super::{
    CommandForm, Host, HostWriter, InstallPaths, Matcher, MatcherSubject, PortLayout, SearchRoots,
};
use crate::fs::Files;
use crate::model::{Hook, HookCommand, Inventory};
use crate::target::Target;

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> HostName {
        HostName::Gemini
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        config_dir(roots)
    }

    fn discover(&self, roots: &SearchRoots, files: &Files) -> Inventory {
        let mut inventory = roots.empty_inventory(self.name(), config_dir(roots));
        inventory.detect_host_presence(
            files,
            [roots.project.join(".gemini"), settings::system_file(roots)],
        );
        if !inventory.is_host_present {
            return inventory;
        }
        inventory.variable_files = vec![variable_file::find(files, &inventory)];
        let mut reader = InventoryReader {
            files,
            schema: &schema::GeminiSchema,
            inventory,
        };
        let settings = settings::read(&mut reader, roots);
        extension::read_installed(&mut reader);
        reader.mark_disabled(|hook| settings.switches_off(hook));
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
            user_file: "extensions/hookwright-ported/hooks/hooks.json",
            user_plugin: Some("extensions/hookwright-ported"),
            plugin_file: "hooks/hooks.json",
            preferred_manifests: &[],
        })
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        Some(&Self)
    }

    /// Only a tool's name is matched as a pattern: `startup|resume` never fires.
    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher {
        match (text.trim(), subject) {
            ("" | "*", _) | (_, MatcherSubject::None) => Matcher::Everything,
            (pattern, MatcherSubject::Tool) => Matcher::from_javascript_regex(pattern),
            (name, _) => Matcher::Names(vec![name.into()]),
        }
    }

    /// Hooks with one name and one command run once. Each extension's folder is pasted in before that is judged.
    fn deduplicates(&self, one: &Hook, other: &Hook) -> bool {
        let is_same = |key| one.entry.get_str(key) == other.entry.get_str(key);
        let names_own_folder = one
            .entry
            .get_str("command")
            .is_some_and(|text| text.contains("${extensionPath}"));
        let is_apart = names_own_folder && one.file.hook_source.name != other.file.hook_source.name;
        one.event == other.event
            && one.command.is_some()
            && is_same("command")
            && is_same("name")
            && !is_apart
    }

    fn has_socket_for_stdin(&self) -> bool {
        true
    }

    fn entry_form_fault(&self, _command: &HookCommand) -> Option<&'static str> {
        Some("This entry has an older form, in which the launcher can take its variables amiss.")
    }

    fn watched_paths(&self, _: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf> {
        let extensions = inventory.config_dir.join("extensions");
        vec![
            inventory.config_dir.join("settings.json"),
            extensions.join("extension-enablement.json"),
            extensions,
        ]
    }

    fn own_row_parser(&self) -> Option<RowParser> {
        Some(transcript::read_row)
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "Gemini CLI reads hooks when it starts: restart it."
    }
}

impl HostWriter for Gemini {
    fn rewrite_command(
        &self,
        hook: &Hook,
        form: &CommandForm,
        _: &Inventory,
        target: &dyn Target,
    ) -> Vec<TextEdit> {
        launch::rewrite(hook, form, target.os())
    }

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        let own = inventory.config_dir.join("extensions").join("hookwright");
        InstallPaths {
            hooks_file: own.join("hooks").join("hooks.json"),
            manifest: Some(own.join(extension::MANIFEST)),
            skill: own.join("skills").join("hookwright").join("SKILL.md"),
            prompt_event: "BeforeAgent",
            stop_events: &["AfterAgent"],
        }
    }

    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        os: Os,
        _: bool,
    ) -> Vec<(&'static str, Value)> {
        vec![("command", launch::vendored_line(entry, path, os).into())]
    }

    fn how_to_disable(&self, _: &Hook) -> String {
        "Add its name, or else its command, to `hooksConfig.disabled` in your own settings.json."
            .into()
    }
}
