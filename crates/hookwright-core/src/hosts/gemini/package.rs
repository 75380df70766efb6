//! How Gemini CLI loads an author's extension or project.

use hookwright_protocol::HostName;

use super::{extension, schema, settings};
use crate::discover::{Package, PackageKind, PackageLayout};
use crate::fs::Files;
use crate::hosts::reader::InventoryReader;
use crate::model::{Inventory, Owner, SourceKind};

pub const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Gemini,
    config_dir_name: ".gemini",
    user_config_dir: super::config_dir,
    project_files: &["settings.json", "hooks.json"],
    manifest: extension::MANIFEST,
    compatible_manifests: &[],
    marketplace_file: None,
    plugin_root_placeholders: &["${extensionPath}"],
    marker_words: &["GEMINI_PROJECT_DIR", "run_shell_command"],
    differs_by_system: false,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let plugin = package.plugin(&inventory, files);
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
