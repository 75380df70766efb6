//! How Claude Code loads an author's plugin, marketplace or project.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_syntax::document::{Document, Location, Node, Syntax};

use super::plugin::{self, MarketplaceEntry};
use super::{frontmatter, schema, settings};
use crate::fs::Files;
use crate::hosts::package_layout::{
    ListedPlugin, MarketplaceLayout, Package, PackageKind, PackageLayout, join_normalized,
};
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{
    ConfigFault, ConfigFaultKind, HookSource, Inventory, LoadState, Owner, Plugin, SourceKind,
};

const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Claude,
    user_files: &["settings.json"],
    installed_plugins_dir: "plugins/cache",
    installs_links: true,
    project_files: &[
        "settings.json",
        "settings.local.json",
        "hooks/hooks.json",
        "skills/*/SKILL.md",
        "agents/*",
        "commands/*",
    ],
    other_project_files: &[],
    may_hold_hooks: is_skill_agent_or_command,
    requires_manifest: false,
    manifest_implies_hooks: true,
    compatible_manifests: &[],
    neutral_manifests: &[],
    also_reads: None,
    marketplace: Some(MarketplaceLayout {
        catalogue: MARKETPLACE_FILE,
        default_version: "unknown",
        local_plugins: local_marketplace_plugins,
    }),
    plugin_root_placeholders: &["CLAUDE_PLUGIN_ROOT"],
    marker_words: &[],
    decisive_words: &["CLAUDE_P"],
    differs_by_system: false,
    read,
};

fn is_skill_agent_or_command(file: &Path) -> bool {
    let is_in = |name| file.parent().is_some_and(|folder| folder.ends_with(name));
    file.extension().is_some_and(|extension| extension == "md")
        && (file.ends_with("SKILL.md") || is_in("agents") || is_in(".claude/commands"))
}

/// The plugins that a catalogue keeps on disk, in the marketplace at `root`. Codex's catalogues have this form too.
pub(in crate::hosts) fn local_marketplace_plugins(
    catalogue: &Document,
    root: &Path,
) -> Vec<ListedPlugin> {
    let base = catalogue
        .get("metadata")
        .and_then(|metadata| metadata.get_str("pluginRoot"))
        .unwrap_or(".");
    let listed_plugin = |entry: &Node| {
        let source = entry.get("source")?;
        let path = match source.get_str("source") {
            Some("local") => source.get_str("path")?,
            _ => source.as_str()?,
        };
        let entry_with_hooks = match entry.get("hooks") {
            Some(_) => entry.get_str("name").map(String::from),
            None => None,
        };
        Some(ListedPlugin {
            folders: vec![
                join_normalized(root, path),
                join_normalized(&join_normalized(root, base), path),
            ],
            entry_with_hooks,
        })
    };
    let entries = catalogue.get("plugins").map_or(&[][..], Node::items);
    entries.iter().filter_map(listed_plugin).collect()
}

fn read(package: &Package, plugin: Rc<Plugin>, inventory: Inventory, files: &Files) -> Inventory {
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
        PackageKind::Plugin => read_plugin(&mut reader, package, &plugin),
        PackageKind::Project => {
            let settings = settings::read_project(&mut reader);
            frontmatter::read_user_and_project(&mut reader);
            reader.set_load_state(0, LoadState::Disabled, |hook| settings.switches_off(hook));
        }
        PackageKind::PluginFile(file) => read_file(&mut reader, file, Some(plugin)),
        PackageKind::Snippet(file) => read_file(&mut reader, file, None),
    }
    reader.inventory
}

fn open_marketplace_file(reader: &mut InventoryReader<'_>, path: &Path) -> Option<OpenedFile> {
    let source = HookSource {
        kind: SourceKind::Plugin,
        name: "marketplace".into(),
        plugin: None,
    };
    reader.open(
        path,
        &source,
        Owner::Shared,
        AcceptedEncoding::Utf8WithOptionalBom,
        "the plugins of this marketplace may not load",
    )
}

fn read_plugin(reader: &mut InventoryReader<'_>, package: &Package, plugin: &Rc<Plugin>) {
    let listing = package
        .marketplace_entry
        .as_ref()
        .and_then(|(path, name)| Some((open_marketplace_file(reader, path)?, name)));
    // What is wrong with the catalogue itself is the marketplace's to report.
    reader.inventory.faults.clear();
    plugin::read(
        reader,
        plugin,
        listing
            .as_ref()
            .and_then(|(catalogue, name)| MarketplaceEntry::find(catalogue, name)),
    );
}

fn read_file(reader: &mut InventoryReader<'_>, file: &Path, plugin: Option<Rc<Plugin>>) {
    reader.inventory.plugins.extend(plugin.clone());
    match (Syntax::from_path(file), &plugin) {
        (Syntax::Frontmatter, _) => {
            let name = file
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default()
                .to_string_lossy();
            let source = HookSource {
                kind: SourceKind::Skill,
                name: format!("skill/{name}"),
                plugin,
            };
            frontmatter::read_file(reader, file, source, || Owner::Shared);
        }
        (_, Some(plugin)) => plugin::read_hooks_file(reader, plugin, file),
        (_, None) => drop(settings::read_file(
            reader,
            file,
            SourceKind::Project,
            Owner::Shared,
        )),
    }
    let manifest_folder = file
        .ancestors()
        .take(3)
        .find(|folder| folder.ends_with(".claude-plugin"));
    if let Some(hook) = reader.inventory.hooks.first()
        && let Some(folder) = manifest_folder
        && reader.files.exists(&folder.join("plugin.json"))
    {
        let message =
            "Claude Code does not look for hooks inside .claude-plugin, so these do not run.";
        let location = Location {
            span: 0..0,
            ..hook.location(&hook.entry.span)
        };
        let fault = ConfigFault::at_location(
            ConfigFaultKind::NotLoaded,
            &hook.file.hook_source,
            location,
            message,
        );
        reader
            .inventory
            .faults
            .push(fault.with_advice("Move this file to hooks/hooks.json, beside .claude-plugin."));
    }
}
