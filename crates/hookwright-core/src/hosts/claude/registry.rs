//! Which plugins are installed, and from which folder each really runs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::Node;

use super::plugin::{self, MarketplaceEntry};
use super::settings::ClaudeSettings;
use super::store::PluginStore;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::hosts::{SearchRoots, subfolder};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Owner, Plugin, SourceKind};

struct Marketplace {
    name: String,
    folder: PathBuf,
    /// The plugins of a marketplace that is a local folder or file run from there, not from their copies in the cache.
    is_local: bool,
    file: Option<OpenedFile>,
}

pub(super) const INSTALLED_PLUGINS_FILE: &str = "installed_plugins.json";

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    roots: &SearchRoots,
    settings: &ClaudeSettings,
) {
    let store = PluginStore::new(roots, &reader.inventory, reader.files);
    let hook_source = HookSource {
        kind: SourceKind::Plugin,
        name: "registry".into(),
        plugin: None,
    };
    let mut open = |name: &str, consequence| {
        let path = store.user_dir.join(name);
        // The host writes these itself, and a wrong guess at their meaning would lose plugins.
        reader.open(
            &path,
            &hook_source,
            Owner::Administrator,
            AcceptedEncoding::Utf8OrUtf16,
            consequence,
        )
    };
    let installed = open(INSTALLED_PLUGINS_FILE, "no installed plugin can be found");
    let known = open(
        "known_marketplaces.json",
        "the plugins of its marketplaces may not load",
    );
    reader
        .inventory
        .faults
        .extend(installed.as_ref().and_then(check_registry_shape));
    let known = known
        .as_ref()
        .and_then(|file| file.file.document.root.as_ref());
    let mut marketplaces = Vec::new();
    let records = installed.iter().flat_map(|file| {
        file.get("plugins")
            .map_or(&[][..], Node::members)
            .iter()
            .map(move |member| (file, member))
    });
    for (file, member) in records {
        let Some(record) = active_record(&member.node, &roots.project) else {
            continue;
        };
        let (name, market) = member.key.rsplit_once('@').unwrap_or((&member.key, ""));
        if !marketplaces
            .iter()
            .any(|known: &Marketplace| known.name == market)
        {
            marketplaces.extend(read_marketplace(
                reader,
                &store,
                market,
                known.and_then(|known| known.get(market)),
            ));
        }
        let market = marketplaces.iter().find(|known| known.name == market);
        let entry = market.and_then(|market| MarketplaceEntry::find(market.file.as_ref()?, name));
        let (root, owner) = resolve_plugin_root(&store, record, market, entry.as_ref());
        let entry = if owner == Owner::Machine {
            MarketplaceEntry::from_registry(file, record).or(entry)
        } else {
            entry
        };
        let plugin = new_plugin(
            &member.key,
            root,
            owner,
            &store,
            settings.enabled_plugins.get(&member.key).copied(),
        );
        if plugin.root.is_absolute() && reader.files.is_folder(&plugin.root) {
            plugin::read(reader, &plugin, entry);
            if plugin.enabled.is_none() && settings.enabled_elsewhere.contains(&plugin.id) {
                subfolder::report_not_loaded(reader, &plugin.root, "Claude Code");
            } else if plugin.enabled.is_none() {
                // It is still repaired, since another project's settings may enable it.
                reader.inventory.not_loaded_here.push(plugin.root.clone());
            }
        } else {
            let message = format!(
                "The folder of this plugin, {}, is gone, so none of its hooks runs.",
                plugin.root.display()
            );
            let location = file
                .file
                .document
                .location(record.get("installPath").unwrap_or(record).span.clone());
            let advice = format!(
                "If it was just updated, type /reload-plugins or restart Claude Code. Otherwise install it again: claude plugin install {}",
                plugin.id
            );
            reader.inventory.faults.push(
                ConfigFault::at_location(
                    Kind::NotLoaded,
                    &HookSource::plugin(&plugin),
                    location,
                    message,
                )
                .with_advice(advice),
            );
        }
    }
    let is_recorded = |id: &str| {
        installed
            .as_ref()
            .is_some_and(|file| file.get("plugins").is_some_and(|all| all.get(id).is_some()))
    };
    let mut unrecorded: Vec<_> = settings
        .enabled_plugins
        .iter()
        .filter(|(id, is_on)| **is_on && !is_recorded(id))
        .collect();
    unrecorded.sort();
    for (id, _) in unrecorded {
        read_seeded(reader, &store, id);
    }
}

/// Claude Code records an enabled plugin of a seed at its first start, and runs it in place.
fn read_seeded(reader: &mut InventoryReader<'_>, store: &PluginStore<'_>, id: &str) {
    let Some((name, market)) = id.rsplit_once('@') else {
        return;
    };
    let Some(root) = store.seeded_copy(name, market) else {
        return;
    };
    let catalogue = read_marketplace(reader, store, market, None).and_then(|market| market.file);
    let entry = catalogue
        .as_ref()
        .and_then(|catalogue| MarketplaceEntry::find(catalogue, name));
    plugin::read(
        reader,
        &new_plugin(id, root, Owner::Administrator, store, Some(true)),
        entry,
    );
}

fn check_registry_shape(registry: &OpenedFile) -> Option<ConfigFault> {
    let plugins = registry
        .get("plugins")
        .filter(|plugins| !plugins.is_object())?;
    let message = format!(
        "`plugins` is {} where an object {{ ... }} belongs, so no installed plugin can be found.",
        plugins.describe_type()
    );
    let fault = ConfigFault::at_span(Kind::InvalidEntry, &registry.file, &plugins.span, message);
    Some(fault.with_advice("Move this file away, and install your plugins again."))
}

pub(super) fn new_plugin(
    id: &str,
    root: PathBuf,
    owner: Owner,
    store: &PluginStore<'_>,
    enabled: Option<bool>,
) -> Rc<Plugin> {
    Rc::new(Plugin {
        id: id.into(),
        root,
        data_dir: store.data_dir(id),
        owner,
        enabled,
    })
}

/// Version 1 of the registry has one record for a plugin, version 2 one for each scope.
fn active_record<'a>(records: &'a Node, project: &Path) -> Option<&'a Node> {
    let rank = |record: &&Node| match record.get_str("projectPath") {
        Some(path) if Path::new(path) == project => 0,
        None => 1,
        Some(_) => 2,
    };
    records.one_or_many().iter().min_by_key(rank)
}

fn read_marketplace(
    reader: &mut InventoryReader<'_>,
    store: &PluginStore<'_>,
    name: &str,
    record: Option<&Node>,
) -> Option<Marketplace> {
    let location = record.and_then(|record| record.get_str("installLocation"));
    let source = record.and_then(|record| record.get("source"));
    let kind = source.and_then(|source| source.get_str("source"));
    let is_local = matches!(kind, Some("directory" | "file"));
    let (folder, owner) = if is_local {
        (PathBuf::from(location?), Owner::Shared)
    } else {
        store.marketplace_dir(name, location)?
    };
    let path = match (kind, source.and_then(|source| source.get_str("path"))) {
        (Some("file"), Some(file)) => PathBuf::from(file),
        _ => folder.join(".claude-plugin").join("marketplace.json"),
    };
    let hook_source = HookSource {
        kind: SourceKind::Plugin,
        name: format!("marketplace {name}"),
        plugin: None,
    };
    let catalogue = reader.open(
        &path,
        &hook_source,
        owner,
        AcceptedEncoding::Utf8WithOptionalBom,
        "the plugins of this marketplace may not load",
    );
    Some(Marketplace {
        name: name.into(),
        folder,
        is_local,
        file: catalogue,
    })
}

fn resolve_plugin_root(
    store: &PluginStore<'_>,
    record: &Node,
    marketplace: Option<&Marketplace>,
    entry: Option<&MarketplaceEntry<'_>>,
) -> (PathBuf, Owner) {
    let declared = record
        .get("entryDeclarations")
        .and_then(|declared| declared.get_str("relativeSource"));
    let relative = declared.or_else(|| entry?.node.get_str("source"));
    match (marketplace.filter(|market| market.is_local), relative) {
        (Some(market), Some(relative)) => (
            market.folder.join(relative).components().collect(),
            Owner::Shared,
        ),
        _ => store.installed_copy(record.get_str("installPath").unwrap_or_default()),
    }
}
