//! Claude Code, as measured on 2.1.358.

mod copilot;
mod events;
mod folders;
mod frontmatter;
mod launch;
mod manifest;
mod package;
mod plugin;
mod powershell_tool;
mod registry;
mod roots;
mod runtime;
mod schema;
mod selection;
mod settings;
mod skills_folder;
mod status_line;
pub mod stop_guard;
mod store;
mod transcript;
mod transcript_activity;
mod transcript_hooks;
mod transcript_names;
mod variable_files;
mod vendored;
mod version;

use std::path::PathBuf;

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{HostName, Os, posix_quote};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use self::folders::config_dir;
use super::reader::InventoryReader;
use super::{
    CommandForm, Host, HostWriter, InstallPaths, Matcher, MatcherSubject, PluginFolders,
    SearchRoots, ShellPrefix, UnsupportedHandler,
};
use crate::fs::Files;
use crate::model::{Hook, HookCommand, Inventory};
use crate::target::Target;

pub(super) use copilot::companion_line;
pub(super) use frontmatter::read_file as read_frontmatter;
pub(super) use package::local_marketplace_plugins;
pub(super) use transcript::Transcripts;

pub struct Claude;

impl Host for Claude {
    fn name(&self) -> HostName {
        HostName::Claude
    }

    fn config_dir(&self, search_roots: &SearchRoots) -> PathBuf {
        config_dir(search_roots)
    }

    fn discover(&self, search_roots: &SearchRoots, files: &Files) -> Inventory {
        let mut inventory = search_roots.empty_inventory(self.name(), config_dir(search_roots));
        inventory.detect_host_presence(
            files,
            [
                search_roots.project.join(".claude"),
                settings::managed_folder(search_roots),
            ],
        );
        let version = version::ClaudeVersion::detect(search_roots, files);
        let has_exec_form = version.has_exec_form();
        inventory.has_exec_form = has_exec_form;
        let mut reader = InventoryReader {
            files,
            schema: &schema::ClaudeSchema { has_exec_form },
            inventory,
        };
        let settings = settings::read(&mut reader, search_roots, &version);
        registry::read(&mut reader, search_roots, &settings);
        skills_folder::read(&mut reader, search_roots, &settings);
        frontmatter::read_user_and_project(&mut reader);
        frontmatter::read_ancestor_folders(&mut reader, search_roots);
        reader.mark_disabled(|hook| settings.switches_off(hook));
        reader.inventory
    }

    fn package_layout(&self) -> &'static super::package_layout::PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn super::runtime::HostRuntime {
        &Self
    }

    fn second_shell_tool(
        &self,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> Option<&'static str> {
        let tool = self.spec().tools.powershell.as_ref()?;
        let is_second =
            self.shell_tool(target) != tool.name && powershell_tool::is_on(tool, inventory, target);
        is_second.then_some(tool.name)
    }

    fn unsupported_handler(&self, hook: &Hook) -> Option<UnsupportedHandler> {
        events::unsupported_handler(hook)
    }

    fn plugin_folders<'a>(&self, hook: &'a Hook) -> PluginFolders<'a> {
        roots::plugin_folders(&hook.file)
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        Some(&Self)
    }

    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher {
        selection::matcher(text, subject)
    }

    fn deduplicates(&self, one: &Hook, other: &Hook) -> bool {
        selection::deduplicates(one, other)
    }

    fn launcher_obstacle(&self, hook: &Hook) -> Option<&'static str> {
        launch::launcher_obstacle(hook)
    }

    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        Some(&variable_files::SHELL_PREFIX)
    }

    fn entry_form_fault(&self, command: &HookCommand) -> Option<&'static str> {
        command.args.is_some().then_some("Another agent that reads this file, such as Copilot CLI or Cursor, starts this entry without its arguments, so the hook does not run there.")
    }

    fn watched_paths(&self, search_roots: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf> {
        let own = &inventory.config_dir;
        let plugins = store::plugins_dir(search_roots, inventory);
        vec![
            own.join("settings.json"),
            own.join("skills"),
            own.join("agents"),
            own.join("commands"),
            plugins.join(registry::INSTALLED_PLUGINS_FILE),
        ]
    }

    fn reload_advice(&self, in_plugins: bool) -> &'static str {
        if in_plugins {
            "In a Claude Code session that is already open, type /reload-plugins, or restart it."
        } else {
            "Claude Code notices changed settings within seconds; if a session does not, restart it."
        }
    }
}

impl HostWriter for Claude {
    fn rewrite_command(
        &self,
        hook: &Hook,
        form: &CommandForm,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> Vec<TextEdit> {
        launch::rewrite(hook, form, inventory, target)
    }

    /// A folder among the skills loads as a plugin, with no edit to settings. A host too old for `args` predates that.
    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        let own = inventory.config_dir.join("skills").join("hookwright");
        let manifest = inventory
            .has_exec_form
            .then(|| own.join(manifest::MANIFEST).components().collect());
        let hooks_file = match manifest {
            Some(_) => own.join("hooks").join("hooks.json"),
            None => inventory.config_dir.join("settings.json"),
        };
        InstallPaths {
            hooks_file,
            manifest,
            skill: own.join("SKILL.md"),
            prompt_event: "UserPromptSubmit",
            stop_events: &["Stop", "SubagentStop"],
        }
    }

    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        _: Os,
        is_alone: bool,
    ) -> Vec<(&'static str, Value)> {
        vendored::handler_fields(entry, path, is_alone)
    }

    fn how_to_disable(&self, hook: &Hook) -> String {
        match hook.plugin() {
            Some(plugin) => format!("To switch its whole plugin off here, run: claude plugin disable {} --scope local", posix_quote(&plugin.id)),
            None => "Claude Code has no switch for one hook. `\"disableAllHooks\": true` in .claude/settings.local.json switches all off here.".into(),
        }
    }
}
