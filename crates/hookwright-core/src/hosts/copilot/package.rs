//! How Copilot CLI loads an author's plugin or project.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::keys::layout::{HOOKS_FOLDER, LOCAL_SETTINGS, SETTINGS};

use super::folders::INSTALLED_PLUGINS;
use super::schema::CopilotSchema;
use super::settings::{self, CopilotSettings};
use super::{foreign, hooks_file, plugin};
use crate::fs::Files;
use crate::hosts::claude::local_marketplace_plugins;
use crate::hosts::package_layout::{
    AlsoReads, MarketplaceLayout, Package, PackageKind, PackageLayout,
};
use crate::hosts::reader::InventoryReader;
use crate::model::{HookSource, Inventory, Owner, Plugin, SourceKind};

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Copilot,
    user_files: &[SETTINGS, HOOKS_FOLDER],
    installed_plugins_dir: INSTALLED_PLUGINS,
    installs_links: true,
    project_files: &[],
    other_project_files: &[
        ".github/hooks/**",
        ".github/agents/*",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    may_hold_hooks: is_agent,
    requires_manifest: true,
    manifest_implies_hooks: true,
    compatible_manifests: &[],
    neutral_manifests: &[".plugin/plugin.json", "plugin.json"],
    also_reads: Some(AlsoReads {
        host: HostName::Claude,
        signs: &[
            ".github/hooks",
            ".github/agents",
            ".github/copilot",
            ".github/plugin",
            ".github/copilot-instructions.md",
        ],
    }),
    marketplace: Some(MarketplaceLayout {
        catalogue: ".github/plugin/marketplace.json",
        default_version: "",
        local_plugins: local_marketplace_plugins,
    }),
    plugin_root_placeholders: &["COPILOT_PLUGIN_ROOT"],
    marker_words: &["COPILOT_PROJECT_DIR", "\"timeoutSec\""],
    decisive_words: &[],
    differs_by_system: true,
    read,
};

fn is_agent(file: &Path) -> bool {
    file.to_string_lossy().ends_with(".agent.md")
}

fn read(package: &Package, plugin: Rc<Plugin>, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &CopilotSchema { os: package.os },
        inventory,
    };
    match &package.kind {
        PackageKind::Marketplace => {}
        PackageKind::Plugin => plugin::read(&mut reader, &plugin),
        PackageKind::Project => {
            let mut settings = CopilotSettings::default();
            settings::read_project(&mut reader, &mut settings, |_| Owner::Shared);
            reader.mark_disabled(|hook| settings.switches_off(hook));
            reader.inventory.faults.extend(settings.all_disabled_by);
        }
        PackageKind::PluginFile(file) => {
            hooks_file::read(
                &mut reader,
                file,
                &HookSource::plugin(&plugin),
                plugin.owner,
            );
            reader.inventory.plugins.push(plugin);
        }
        PackageKind::Snippet(file) => read_snippet(&mut reader, file),
    }
    foreign::pass_over_other_events(&mut reader);
    reader.inventory
}

fn read_snippet(reader: &mut InventoryReader<'_>, file: &Path) {
    if is_agent(file) {
        settings::read_agent(reader, file, Owner::Shared);
    } else if file.ends_with(SETTINGS) || file.ends_with(LOCAL_SETTINGS) {
        settings::read_file(reader, file, SourceKind::Project, Owner::Shared);
    } else {
        let source = HookSource::settings(SourceKind::Project);
        hooks_file::read(reader, file, &source, Owner::Shared);
    }
}
