//! GitHub Copilot CLI, as measured on 1.0.102.

mod command;
mod discover;
mod dropped_args;
mod folders;
mod foreign;
mod hooks_file;
mod install;
mod invocation;
mod package;
mod plugin;
mod runtime;
mod schema;
mod selection;
mod settings;
mod transcript;
mod vendored;

use std::path::PathBuf;

use hookwright_protocol::keys::layout::{AGENTS_FOLDER, HOOKS_FOLDER, SETTINGS};
use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{Event, HostName, Os, posix_quote};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use super::package_layout::PackageLayout;
use super::runtime::HostRuntime;
use super::{
    CommandForm, Host, HostWriter, InstallPaths, Matcher, MatcherSubject, PortLayout, SearchRoots,
};
use crate::fs::Files;
use crate::model::{Hook, HookCommand, HookInvocation, Inventory};
use crate::target::Target;

pub use transcript::Transcripts;

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> HostName {
        HostName::Copilot
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        folders::config_dir(roots)
    }

    fn discover(&self, roots: &SearchRoots, files: &Files) -> Inventory {
        discover::discover(roots, files)
    }

    fn package_layout(&self) -> &'static PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn HostRuntime {
        &Self
    }

    fn port_layout(&self) -> Option<&'static PortLayout> {
        Some(&PortLayout {
            user_file: "hooks/hookwright-ported.json",
            user_plugin: None,
            plugin_file: "hooks/copilot.json",
            preferred_manifests: &[".plugin/plugin.json", "plugin.json"],
        })
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        Some(&Self)
    }

    fn shell_tool(&self, target: &dyn Target) -> &'static str {
        match target.os() {
            Os::Windows => "powershell",
            Os::Linux | Os::Macos => self.spec().tools.shell,
        }
    }

    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher {
        selection::pascal_case_matcher(text, subject)
    }

    fn matcher_at(&self, text: &str, event: &Event) -> Matcher {
        selection::matcher_at(text, event)
    }

    fn invocation(
        &self,
        hook: &Hook,
        command: &HookCommand,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> HookInvocation {
        invocation::invocation(hook, command, inventory, target)
    }

    fn is_foreign(&self, hook: &Hook, files: &Files) -> bool {
        foreign::is_foreign(hook, files)
    }

    fn signs_of_support(&self) -> &'static [&'static str] {
        &[
            "COPILOT_CLI",
            "COPILOT_PLUGIN",
            "COPILOT_PROJECT",
            "file_text",
            "modifiedArgs",
        ]
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "In a Copilot CLI session that is already open, type /clear, or restart it."
    }

    fn watched_paths(&self, _: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf> {
        let names = [HOOKS_FOLDER, SETTINGS, AGENTS_FOLDER, folders::RECORD];
        names.map(|name| inventory.config_dir.join(name)).into()
    }
}

impl HostWriter for Copilot {
    fn how_to_disable(&self, hook: &Hook) -> String {
        match hook.plugin() {
            Some(plugin) => format!("To switch its whole plugin off, run: copilot plugin disable {}", posix_quote(&plugin.id)),
            None => "`\"disableAllHooks\": true` in .github/copilot/settings.local.json switches all of Copilot CLI's hooks off here.".into(),
        }
    }

    fn rewrite_command(
        &self,
        hook: &Hook,
        form: &CommandForm,
        _: &Inventory,
        target: &dyn Target,
    ) -> Vec<TextEdit> {
        command::rewrite(hook, form, target.os())
    }

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        install::paths(inventory)
    }

    fn path_bridge(&self, inventory: &Inventory, launcher: &str) -> Option<(PathBuf, String)> {
        Some(install::path_bridge(inventory, launcher))
    }

    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        os: Os,
        _: bool,
    ) -> Vec<(&'static str, Value)> {
        vendored::handler_fields(entry, path, os)
    }
}
