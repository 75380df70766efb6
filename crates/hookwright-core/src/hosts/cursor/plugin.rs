//! The plugins that Cursor loads, its own and Claude Code's, and the hooks of each.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{
    HOOKS_FILE, LOCAL_SETTINGS, PLUGIN_CACHE, PLUGIN_HOOKS_FILE, SETTINGS,
};
use hookwright_syntax::document::Node;

use super::settings::claude_folder;
use super::{claude_format, schema};
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Inventory, Owner, Plugin};

/// The first that is there counts.
const MANIFESTS: [&str; 3] = [
    ".cursor-plugin/plugin.json",
    ".claude-plugin/plugin.json",
    "plugin.json",
];
const LOCAL_PLUGINS: &str = "plugins/local";
/// Marks a version in the cache whose download has ended.
const CACHE_MARKER: &str = ".cache-complete";
const CONSEQUENCE: &str = "Cursor runs none of this plugin's hooks";

/// An update only adds a folder beside the version that runs.
pub(super) fn watched_folders(inventory: &Inventory) -> Vec<PathBuf> {
    let own = [LOCAL_PLUGINS, PLUGIN_CACHE].map(|it| join_normalized(&inventory.config_dir, it));
    let plugins = inventory.plugins.iter();
    let caches = plugins.filter(|plugin| plugin.root.starts_with(&own[1]));
    let caches: Vec<_> = caches
        .filter_map(|plugin| plugin.root.parent().map(Path::to_owned))
        .collect();
    own.into_iter().chain(caches).collect()
}

/// Which of the cached plugins are switched on is kept in the user's account, so all are taken to be.
pub(super) fn read_installed(reader: &mut InventoryReader<'_>) {
    let files = reader.files;
    let own = reader.inventory.config_dir.clone();
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    for root in files.list(&join_normalized(&own, LOCAL_PLUGINS)).iter() {
        if files.is_folder(root) {
            let owner = Owner::Machine.unless_shared(files, &own, &root.join(MANIFESTS[0]));
            read(reader, &new_plugin(name(root), root, owner));
        }
    }
    for market in files.list(&join_normalized(&own, PLUGIN_CACHE)).iter() {
        for folder in files.list(market).iter() {
            let versions = files.list(folder);
            let is_complete = |version: &&PathBuf| files.is_file(&version.join(CACHE_MARKER));
            for root in versions.iter().filter(is_complete) {
                let id = format!("{}@{}", name(folder), name(market));
                read(reader, &new_plugin(id, root, Owner::Machine));
            }
        }
    }
}

/// The plugins that Claude Code has installed and that its settings enable here.
pub(super) fn read_installed_in_claude(reader: &mut InventoryReader<'_>) {
    let files = reader.files;
    let project = reader.inventory.project.clone();
    let (in_home, in_project) = (
        claude_folder(&reader.inventory.home),
        claude_folder(&project),
    );
    let registry = join_normalized(&in_home, "plugins/installed_plugins.json");
    let Ok(registry) = files.document(&registry) else {
        return;
    };
    let switch = |settings: PathBuf, id: &str| {
        let settings = files.document(&settings).ok()?;
        settings.get("enabledPlugins")?.get(id)?.as_bool()
    };
    for member in registry.get("plugins").map_or(&[][..], Node::members) {
        let id = &member.key;
        let here = switch(in_project.join(LOCAL_SETTINGS), id)
            .or_else(|| switch(in_project.join(SETTINGS), id));
        let everywhere = switch(in_home.join(SETTINGS), id) == Some(true) && here != Some(false);
        let records = || member.node.items().iter();
        let of_project = records().find(|record| {
            here == Some(true) && record.get_str("projectPath").map(Path::new) == Some(&project)
        });
        let of_user = records().find(|it| everywhere && it.get_str("scope") == Some("user"));
        let root = of_project
            .or(of_user)
            .and_then(|it| it.get_str("installPath"));
        if let Some(root) = root.map(Path::new).filter(|root| files.is_folder(root)) {
            reader.inventory.maybe_read.push(root.to_owned());
            read(reader, &new_plugin(id.clone(), root, Owner::Machine));
        }
    }
}

fn new_plugin(id: String, root: &Path, owner: Owner) -> Rc<Plugin> {
    Rc::new(Plugin {
        id,
        root: root.to_owned(),
        data_dir: root.to_owned(),
        owner,
        enabled: Some(true),
    })
}

/// The manifest's `hooks`, which is a path or the hooks themselves, or else the default file.
pub(super) fn read(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>) {
    reader.inventory.plugins.push(plugin.clone());
    let manifests = MANIFESTS.map(|name| join_normalized(&plugin.root, name));
    let manifest = manifests.iter().find(|path| reader.files.is_file(path));
    let consequence = "Cursor passes over this manifest";
    let manifest = manifest.and_then(|path| open(reader, plugin, path, consequence));
    let named = manifest.as_ref().and_then(|it| Some((it, it.get(HOOKS)?)));
    match named.map(|(manifest, node)| (manifest, node, node.as_str())) {
        Some((manifest, config, None)) if config.is_object() => {
            read_config(reader, manifest, config);
        }
        Some((manifest, node, Some(relative))) => {
            read_named_file(reader, plugin, manifest, node, relative)
        }
        _ => read_hooks_file(
            reader,
            plugin,
            &join_normalized(&plugin.root, PLUGIN_HOOKS_FILE),
        ),
    }
}

fn read_named_file(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    manifest: &OpenedFile,
    node: &Node,
    relative: &str,
) {
    let mut path = join_normalized(&plugin.root, relative);
    if !relative.ends_with(".json") {
        path.push(HOOKS_FILE);
    }
    if reader.files.is_file(&path) && reader.files.resolves_into(&path, &plugin.root) {
        return read_hooks_file(reader, plugin, &path);
    }
    let message = format!("{relative} is no file inside the plugin, so {CONSEQUENCE}.");
    let fault = ConfigFault::at_span(Kind::NotLoaded, &manifest.file, &node.span, message);
    let fault = fault.with_advice("Name the hooks file, from the plugin's folder.");
    reader.inventory.faults.push(fault);
}

pub(super) fn read_hooks_file(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>, path: &Path) {
    if let Some(opened) = open(reader, plugin, path, CONSEQUENCE)
        && let Some(root) = &opened.file.document.root
    {
        read_config(reader, &opened, root);
    }
}

fn open(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    path: &Path,
    consequence: &str,
) -> Option<OpenedFile> {
    let source = HookSource::plugin(plugin);
    let accepted = AcceptedEncoding::PlainUtf8;
    reader.open(path, &source, plugin.owner, accepted, consequence)
}

/// A plugin's hooks may be in either format.
fn read_config(reader: &mut InventoryReader<'_>, opened: &OpenedFile, config: &Node) {
    match config.get(HOOKS) {
        Some(events) if claude_format::is_claude_format(events) => {
            claude_format::read_events(reader, opened, events);
        }
        // Cursor does not validate a plugin's file that has no entry.
        Some(events) if events.members().iter().all(|it| it.node.items().is_empty()) => {}
        _ => schema::read_config(reader, opened, config),
    }
}
