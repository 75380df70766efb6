//! The plugins that Copilot CLI loads, its own and Claude Code's, and the one source of hooks that counts in each.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{HOOKS_FILE, PLUGIN_HOOKS_FILE};
use hookwright_syntax::document::{Document, Node};

use super::folders::INSTALLED_PLUGINS;
use super::hooks_file;
use super::settings::CopilotSettings;
use crate::fs::Files;
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Owner, Plugin};

/// The first that is there counts.
const MANIFESTS: [&str; 4] = [
    ".plugin/plugin.json",
    "plugin.json",
    ".github/plugin/plugin.json",
    ".claude-plugin/plugin.json",
];
const CATALOGUES: [&str; 4] = [
    "marketplace.json",
    ".plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".claude-plugin/marketplace.json",
];
/// How the `$schema` of a plugin of the Agent Plugins specification starts, and where such a plugin has its hooks.
const AGENT_PLUGINS_SCHEMA: &str = "https://agent-plugins.org/schemas/";
const AGENT_PLUGINS_HOOKS: &str = "com.github.copilot/hooks/hooks.json";

/// The copies that `record` lists, and the plugins that run in place from a marketplace on this machine.
pub(super) fn find(
    files: &Files,
    config_dir: &Path,
    record: Option<&Rc<Document>>,
    settings: &CopilotSettings,
) -> Vec<Rc<Plugin>> {
    let installed = record.and_then(|record| record.get("installedPlugins"));
    let mut plugins: Vec<_> = installed
        .map_or(&[][..], Node::items)
        .iter()
        .filter_map(|entry| installed_plugin(files, config_dir, entry, settings))
        .collect();
    for (id, is_enabled) in &settings.enabled_plugins {
        if let Some((name, marketplace)) = id.rsplit_once('@')
            && let Some(folder) = settings.local_marketplaces.get(marketplace)
            && let Some(root) = listed_folder(files, folder, name)
            && plugins.iter().all(|known| known.id != *id)
        {
            plugins.push(Plugin {
                id: id.clone(),
                root,
                data_dir: data_dir(config_dir, marketplace, name),
                owner: Owner::Shared,
                enabled: Some(*is_enabled),
            });
        }
    }
    plugins.into_iter().map(Rc::new).collect()
}

fn installed_plugin(
    files: &Files,
    config_dir: &Path,
    entry: &Node,
    settings: &CopilotSettings,
) -> Option<Plugin> {
    let name = entry.get_str("name")?;
    let (id, marketplace) = match entry.get_str("marketplace") {
        None | Some("") => (name.to_owned(), "_direct"),
        Some(marketplace) => (format!("{name}@{marketplace}"), marketplace),
    };
    let store = config_dir.join(INSTALLED_PLUGINS);
    let root = entry
        .get_str("cache_path")
        .map_or_else(|| store.join(marketplace).join(name), PathBuf::from);
    let in_record = entry.get("enabled").and_then(Node::as_bool);
    let enabled = settings.enabled_plugins.get(&id).copied().or(in_record);
    Some(Plugin {
        owner: if files.resolves_into(&root, &store) {
            Owner::Machine
        } else {
            Owner::Shared
        },
        id,
        root,
        data_dir: data_dir(config_dir, marketplace, name),
        enabled: Some(enabled.unwrap_or(true)),
    })
}

fn data_dir(config_dir: &Path, marketplace: &str, name: &str) -> PathBuf {
    config_dir.join("plugin-data").join(marketplace).join(name)
}

/// The folder of the plugin that a marketplace lists under this name.
fn listed_folder(files: &Files, marketplace: &Path, name: &str) -> Option<PathBuf> {
    let catalogue = first_file(files, marketplace, &CATALOGUES)?;
    let catalogue = files.document(&catalogue).ok()?;
    let mut entries = catalogue.get("plugins")?.items().iter();
    let entry = entries.find(|entry| entry.get_str("name") == Some(name))?;
    let source = entry.get_str("source")?;
    let metadata = catalogue.get("metadata");
    let base = metadata.and_then(|metadata| metadata.get_str("pluginRoot"));
    let mut folders = [base.unwrap_or("."), "."]
        .into_iter()
        .map(|base| join_normalized(&join_normalized(marketplace, base), source));
    folders.find(|folder| files.is_folder(folder))
}

pub(super) fn first_manifest(files: &Files, root: &Path) -> Option<PathBuf> {
    first_file(files, root, &MANIFESTS)
}

fn first_file(files: &Files, folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let mut paths = names.iter().map(|name| join_normalized(folder, name));
    paths.find(|path| files.is_file(path))
}

pub(super) fn read(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>) {
    reader.inventory.plugins.push(plugin.clone());
    let source = HookSource::plugin(plugin);
    let manifest = first_manifest(reader.files, &plugin.root).and_then(|path| {
        let accepted = AcceptedEncoding::Utf8WithOptionalBom;
        let consequence = "Copilot CLI may not load this plugin";
        reader.open(&path, &source, plugin.owner, accepted, consequence)
    });
    let schema = manifest.as_ref().and_then(|it| it.get("$schema")?.as_str());
    let defaults: &[&str] = if schema.is_some_and(|url| url.starts_with(AGENT_PLUGINS_SCHEMA)) {
        &[AGENT_PLUGINS_HOOKS]
    } else {
        &[HOOKS_FILE, PLUGIN_HOOKS_FILE]
    };
    let default = first_file(reader.files, &plugin.root, defaults);
    let mut path = default.clone();
    if let Some(manifest) = &manifest
        && let Some(declared) = manifest.get(HOOKS)
    {
        if declared.is_object() {
            reader.read_events(manifest, declared);
            return;
        }
        path = declared_file(reader, plugin, manifest, declared, default.as_deref()).or(default);
    }
    if let Some(path) = path {
        hooks_file::read(reader, &path, &source, plugin.owner);
    }
}

/// The file that a manifest names. If Copilot CLI does not take it, that is reported.
fn declared_file(
    reader: &mut InventoryReader<'_>,
    plugin: &Plugin,
    manifest: &OpenedFile,
    declared: &Node,
    default: Option<&Path>,
) -> Option<PathBuf> {
    let path_of = |node: &Node| Some(join_normalized(&plugin.root, node.as_str()?));
    let (message, advice) = match (declared.as_str(), path_of(declared)) {
        (_, Some(path)) if reader.files.is_file(&path) => return Some(path),
        (Some(name), _) => (
            format!("The manifest names {name}, which does not exist, so those hooks are missing."),
            "Install the plugin again, or tell its author.",
        ),
        _ if declared.items().iter().all(|it| path_of(it).as_deref() == default) => return None,
        _ => (
            "Copilot CLI does not read a list under `hooks` in a manifest, so those hooks do not run.".into(),
            "Its author should put them all into one file.",
        ),
    };
    let fault = ConfigFault::at_span(Kind::NotLoaded, &manifest.file, &declared.span, message);
    reader.inventory.faults.push(fault.with_advice(advice));
    None
}
