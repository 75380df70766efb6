//! How Cursor loads an author's plugin or project.

use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{HOOKS_FILE, PLUGIN_CACHE};

use super::{claude_format, plugin, schema, settings};
use crate::fs::Files;
use crate::hosts::package_layout::{AlsoReads, Package, PackageKind, PackageLayout};
use crate::hosts::reader::InventoryReader;
use crate::model::{Inventory, Owner, Plugin, SourceKind};

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Cursor,
    user_files: &[HOOKS_FILE],
    installed_plugins_dir: PLUGIN_CACHE,
    installs_links: true,
    project_files: &[HOOKS_FILE],
    other_project_files: &[],
    may_hold_hooks: |_| false,
    requires_manifest: true,
    manifest_implies_hooks: true,
    compatible_manifests: &[],
    neutral_manifests: &[],
    also_reads: Some(AlsoReads {
        host: HostName::Claude,
        signs: &[".cursor", ".cursor-plugin", ".cursorrules"],
    }),
    marketplace: None,
    plugin_root_placeholders: &["CURSOR_PLUGIN_ROOT"],
    marker_words: &["CURSOR_PROJECT_DIR", "\"failClosed\"", "\"loop_limit\""],
    decisive_words: &[],
    differs_by_system: false,
    read,
};

fn read(package: &Package, plugin: Rc<Plugin>, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &schema::CursorSchema,
        inventory,
    };
    match &package.kind {
        PackageKind::Marketplace => {}
        PackageKind::Plugin => {
            if !LAYOUT.has_manifest(&package.root, files) {
                reader.inventory.maybe_read.push(package.root.clone());
            }
            plugin::read(&mut reader, &plugin);
        }
        PackageKind::Project => {
            settings::read_project(&mut reader);
            settings::read_claude_project(&mut reader);
        }
        PackageKind::PluginFile(file) => {
            plugin::read_hooks_file(&mut reader, &plugin, file);
            reader.inventory.plugins.push(plugin);
        }
        PackageKind::Snippet(file) => {
            let is_claudes = files.document(file).is_ok_and(|document| {
                let has_groups = document
                    .get(HOOKS)
                    .is_some_and(claude_format::is_claude_format);
                has_groups && !file.ends_with(HOOKS_FILE)
            });
            let read_file = if is_claudes {
                settings::read_claude_file
            } else {
                settings::read_file
            };
            read_file(&mut reader, file, SourceKind::Project, Owner::Shared);
        }
    }
    reader.inventory
}
