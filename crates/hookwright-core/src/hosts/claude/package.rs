//! How Claude Code loads an author's plugin, marketplace or project.

use std::path::Path;

use hookwright_protocol::HostName;
use hookwright_syntax::document::{Location, Syntax};

use super::plugin::{self, MarketplaceEntry};
use super::{frontmatter, schema, settings};
use crate::discover::{Package, PackageKind, PackageLayout, join_normalized};
use crate::fs::Files;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{
    ConfigFault, ConfigFaultKind, HookSource, Inventory, LoadState, Owner, SourceKind,
};

const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";

pub const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Claude,
    config_dir_name: ".claude",
    user_config_dir: super::config_dir,
    project_files: &[
        "settings.json",
        "settings.local.json",
        "hooks/hooks.json",
        "skills/*/SKILL.md",
        "agents/*",
        "commands/*",
    ],
    manifest: plugin::MANIFEST,
    compatible_manifests: &[],
    marketplace_file: Some(MARKETPLACE_FILE),
    plugin_root_placeholders: &["CLAUDE_PLUGIN_ROOT"],
    marker_words: &[],
    differs_by_system: false,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = InventoryReader {
        files,
        schema: &schema::ClaudeSchema {
            has_exec_form: true,
        },
        inventory,
    };
    match &package.kind {
        PackageKind::Marketplace => drop(open_marketplace_file(
            &mut reader,
            &join_normalized(&package.root, MARKETPLACE_FILE),
        )),
        PackageKind::Plugin => read_plugin(&mut reader, package),
        PackageKind::Project => {
            let settings = settings::read_project(&mut reader);
            frontmatter::read_user_and_project(&mut reader);
            reader.set_load_state(0, LoadState::Disabled, |hook| settings.switches_off(hook));
        }
        PackageKind::PluginFile(file) | PackageKind::Snippet(file) => {
            read_file(&mut reader, package, file)
        }
    }
    reader.inventory
}

fn open_marketplace_file(reader: &mut InventoryReader<'_>, path: &Path) -> Option<OpenedFile> {
    let holder = HookSource {
        kind: SourceKind::Plugin,
        name: "marketplace".into(),
        plugin: None,
    };
    reader.open(
        path,
        &holder,
        Owner::Shared,
        AcceptedEncoding::Utf8WithOptionalBom,
        "the plugins of this marketplace may not load",
    )
}

fn read_plugin(reader: &mut InventoryReader<'_>, package: &Package) {
    let plugin = package.plugin(&reader.inventory, reader.files);
    let listing = package
        .marketplace_entry
        .as_ref()
        .and_then(|(path, name)| Some((open_marketplace_file(reader, path)?, name)));
    // What is wrong with the catalogue itself is the marketplace's to report.
    reader.inventory.faults.clear();
    plugin::read(
        reader,
        &plugin,
        listing
            .as_ref()
            .and_then(|(catalogue, name)| MarketplaceEntry::find(catalogue, name)),
    );
}

fn read_file(reader: &mut InventoryReader<'_>, package: &Package, file: &Path) {
    let plugin = matches!(package.kind, PackageKind::PluginFile(_))
        .then(|| package.plugin(&reader.inventory, reader.files));
    reader.inventory.plugins.extend(plugin.clone());
    match (Syntax::from_path(file), &plugin) {
        (Syntax::Frontmatter, _) => {
            let name = file
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default()
                .to_string_lossy();
            let holder = HookSource {
                kind: SourceKind::Skill,
                name: format!("skill/{name}"),
                plugin,
            };
            frontmatter::read_file(reader, file, holder, || Owner::Shared);
        }
        (_, Some(plugin)) => plugin::read_hooks_file(reader, plugin, file),
        (_, None) => drop(settings::read_file(
            reader,
            file,
            SourceKind::Project,
            Owner::Shared,
        )),
    }
    let beside_manifest = file
        .ancestors()
        .take(3)
        .find(|folder| folder.ends_with(".claude-plugin"));
    let hook = reader.inventory.hooks.first().filter(|_| {
        beside_manifest.is_some_and(|folder| reader.files.exists(&folder.join("plugin.json")))
    });
    if let Some(hook) = hook {
        let message =
            "Claude Code does not look for hooks inside .claude-plugin, so these do not run.";
        let place = Location {
            span: 0..0,
            ..hook.location(&hook.handler.span)
        };
        let defect = ConfigFault::at_location(
            ConfigFaultKind::NotLoaded,
            &hook.file.hook_source,
            place,
            message,
        );
        reader
            .inventory
            .faults
            .push(defect.with_advice("Move this file to hooks/hooks.json, beside .claude-plugin."));
    }
}
