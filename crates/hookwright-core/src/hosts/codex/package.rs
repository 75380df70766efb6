//! How Codex loads an author's plugin, marketplace or project.

use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_syntax::document::Syntax;

use super::{config, hooks_file, plugin, schema};
use crate::fs::Files;
use crate::hosts::claude::local_marketplace_plugins;
use crate::hosts::package_layout::{
    MarketplaceLayout, Package, PackageKind, PackageLayout, join_normalized,
};
use crate::hosts::reader::{AcceptedEncoding, InventoryReader};
use crate::model::{HookSource, Inventory, Owner, Plugin, SourceKind};

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Codex,
    user_files: &["hooks.json", "config.toml"],
    installed_plugins_dir: "plugins/cache",
    installs_links: false,
    project_files: &["hooks.json", "config.toml"],
    other_project_files: &[],
    may_hold_hooks: |file| file.ends_with("config.toml"),
    requires_manifest: true,
    manifest_implies_hooks: true,
    compatible_manifests: &[".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"],
    neutral_manifests: &[],
    also_reads: None,
    marketplace: Some(MarketplaceLayout {
        catalogue: MARKETPLACE_FILE,
        default_version: "local",
        local_plugins: local_marketplace_plugins,
    }),
    plugin_root_placeholders: &["${PLUGIN_ROOT}", "$PLUGIN_ROOT"],
    marker_words: &["commandWindows", "command_windows"],
    decisive_words: &[],
    differs_by_system: true,
    read,
};

fn read(package: &Package, plugin: Rc<Plugin>, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &schema::CodexSchema { os: package.os },
        inventory,
    };
    let project = HookSource::settings(SourceKind::Project);
    match &package.kind {
        PackageKind::Marketplace => {
            let source = HookSource {
                kind: SourceKind::Plugin,
                name: "marketplace".into(),
                plugin: None,
            };
            let consequence = "the plugins of this marketplace may not load";
            reader.open(
                &join_normalized(&package.root, MARKETPLACE_FILE),
                &source,
                Owner::Shared,
                AcceptedEncoding::PlainUtf8,
                consequence,
            );
        }
        PackageKind::Plugin => plugin::read(&mut reader, &plugin),
        PackageKind::Project => {
            config::read_layer(
                &mut reader,
                &package.root.join(LAYOUT.config_dir_name()),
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
