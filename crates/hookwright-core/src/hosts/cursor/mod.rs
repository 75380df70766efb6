//! Cursor, from its documentation of 2026-08-16 and the source of `@cursor/sdk` 1.5.3. Nothing here was measured.

mod claude_format;
mod package;
mod plugin;
mod runtime;
mod schema;
mod settings;

use std::path::PathBuf;

use hookwright_protocol::keys::layout::HOOKS_FILE;
use hookwright_protocol::{EventKind, HostName, WorkingDirPolicy};

use super::package_layout::PackageLayout;
use super::reader::InventoryReader;
use super::runtime::HostRuntime;
use super::{Host, HostWriter, Matcher, MatcherSubject, PluginFolders, SearchRoots, invocation};
use crate::fs::Files;
use crate::model::{Hook, HookCommand, HookInvocation, Inventory, SourceKind};
use crate::target::Target;

pub struct Cursor;

impl Host for Cursor {
    fn name(&self) -> HostName {
        HostName::Cursor
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        roots.home.join(self.spec().folders.name)
    }

    fn discover(&self, roots: &SearchRoots, files: &Files) -> Inventory {
        let mut inventory = roots.empty_inventory(self.name(), self.config_dir(roots));
        let enterprise = settings::enterprise_file(roots);
        inventory.detect_host_presence(
            files,
            [settings::project_file(&roots.project), enterprise.clone()],
        );
        if !inventory.is_host_present {
            return inventory;
        }
        let mut reader = InventoryReader {
            files,
            schema: &schema::CursorSchema,
            inventory,
        };
        settings::read_own(&mut reader, &enterprise);
        plugin::read_installed(&mut reader);
        // A project that brings hooks for Cursor does not show that this user has it.
        if files.is_folder(&reader.inventory.config_dir) {
            settings::read_claude_user(&mut reader);
            settings::read_claude_project(&mut reader);
            plugin::read_installed_in_claude(&mut reader);
        }
        reader.inventory
    }

    fn package_layout(&self) -> &'static PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn HostRuntime {
        &Self
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        None
    }

    fn matcher(&self, text: &str, _: MatcherSubject) -> Matcher {
        schema::matcher(text)
    }

    fn unknown_event_rejects_file(&self) -> bool {
        true
    }

    fn invocation(
        &self,
        hook: &Hook,
        command: &HookCommand,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> HookInvocation {
        let folders = PluginFolders::of(hook);
        let mut invocation = invocation::invocation(hook, command, folders, inventory, target);
        invocation.calls_quoted_program = true;
        let own_folder = match hook.file.hook_source.kind {
            SourceKind::User | SourceKind::Managed => hook.document().path.parent(),
            _ if hook.event_kind() == EventKind::Stop => None,
            _ => folders.root,
        };
        if let Some(folder) = own_folder {
            invocation.working_dir = folder.to_owned();
            invocation.working_dir_policy = WorkingDirPolicy::OwnFolder;
        }
        invocation
    }

    /// It drops a hook of Claude Code's settings that its own files have too.
    fn deduplicates(&self, one: &Hook, other: &Hook) -> bool {
        let is_own = |hook: &Hook| hook.document().path.ends_with(HOOKS_FILE);
        one.plugin().is_none()
            && other.plugin().is_none()
            && is_own(one) != is_own(other)
            && one.event == other.event
            && one.summary() == other.summary()
    }

    fn reload_advice(&self, in_plugins: bool) -> &'static str {
        if in_plugins {
            "Restart Cursor, so that it loads its plugins again."
        } else {
            "Cursor is documented to notice a changed hooks.json; if it does not, restart it."
        }
    }

    fn watched_paths(&self, _: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf> {
        let mut paths = plugin::watched_folders(inventory);
        paths.push(inventory.config_dir.join(HOOKS_FILE));
        paths
    }
}
