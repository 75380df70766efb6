//! How Codex loads an author's plugin, marketplace or project.

use hookwright_protocol::HostName;
use hookwright_syntax::document::Syntax;

use super::{config, hooks_file, plugin, schema};
use crate::discover::{Package, PackageKind, PackageLayout, join_normalized};
use crate::fs::Files;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader};
use crate::model::{HookSource, Inventory, Owner, SourceKind};

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";

pub const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Codex,
    config_dir_name: ".codex",
    user_config_dir: super::config_dir,
    project_files: &["hooks.json", "config.toml"],
    manifest: ".codex-plugin/plugin.json",
    compatible_manifests: &[".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"],
    marketplace_file: Some(MARKETPLACE_FILE),
    plugin_root_placeholders: &["${PLUGIN_ROOT}", "$PLUGIN_ROOT"],
    marker_words: &["commandWindows", "command_windows"],
    differs_by_system: true,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &schema::CodexSchema { os: package.os },
        inventory,
    };
    let project = HookSource::settings(SourceKind::Project);
    match &package.kind {
        PackageKind::Marketplace => {
            let holder = HookSource {
                kind: SourceKind::Plugin,
                name: "marketplace".into(),
                plugin: None,
            };
            let loss = "the plugins of this marketplace may not load";
            reader.open(
                &join_normalized(&package.root, MARKETPLACE_FILE),
                &holder,
                Owner::Shared,
                AcceptedEncoding::PlainUtf8,
                loss,
            );
        }
        PackageKind::Plugin => {
            let plugin = package.plugin(&reader.inventory, files);
            plugin::read(&mut reader, &plugin);
        }
        PackageKind::Project => {
            config::read_layer(
                &mut reader,
                &package.root.join(LAYOUT.config_dir_name),
                SourceKind::Project,
                |_| Owner::Shared,
            );
        }
        PackageKind::PluginFile(file) | PackageKind::Snippet(file)
            if Syntax::from_path(file) == Syntax::Toml =>
        {
            config::read_file(&mut reader, file, &project);
        }
        PackageKind::PluginFile(file) => {
            let plugin = package.plugin(&reader.inventory, files);
            hooks_file::read(
                &mut reader,
                file,
                &HookSource::plugin(&plugin),
                Owner::Shared,
            );
            reader.inventory.plugins.push(plugin);
        }
        PackageKind::Snippet(file) => hooks_file::read(&mut reader, file, &project, Owner::Shared),
    }
    schema::mark_skipped_hooks(&mut reader, package.os);
    reader.inventory
}
