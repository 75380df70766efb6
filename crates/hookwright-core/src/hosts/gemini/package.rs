//! How Gemini CLI loads an author's extension or project.

use std::rc::Rc;

use hookwright_protocol::HostName;

use super::{extension, schema, settings};
use crate::fs::Files;
use crate::hosts::package_layout::{Package, PackageKind, PackageLayout};
use crate::hosts::reader::InventoryReader;
use crate::model::{Inventory, Owner, Plugin, SourceKind};

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Gemini,
    user_files: &["settings.json"],
    installed_plugins_dir: "extensions",
    installs_links: true,
    project_files: &["settings.json", "hooks.json"],
    other_project_files: &[],
    may_hold_hooks: |_| false,
    requires_manifest: true,
    manifest_implies_hooks: false,
    compatible_manifests: &[],
    neutral_manifests: &[],
    also_reads: None,
    marketplace: None,
    plugin_root_placeholders: &["${extensionPath}"],
    marker_words: &["GEMINI_PROJECT_DIR", "run_shell_command"],
    decisive_words: &[],
    differs_by_system: false,
    read,
};

fn read(package: &Package, plugin: Rc<Plugin>, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &schema::GeminiSchema,
        inventory,
    };
    match &package.kind {
        PackageKind::Marketplace => {}
        PackageKind::Plugin => extension::read(&mut reader, &plugin),
        PackageKind::Project => drop(settings::read_project(&mut reader, &package.root)),
        PackageKind::PluginFile(file) => {
            extension::read_hooks_file(&mut reader, &plugin, file);
            reader.inventory.plugins.push(plugin);
        }
        PackageKind::Snippet(file) => drop(settings::read_file(
            &mut reader,
            file,
            SourceKind::Project,
            Owner::Shared,
        )),
    }
    reader.inventory
}
