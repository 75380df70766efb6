//! Which plugins are installed, and from which folder each really runs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::plugin::{self, Entry};
use super::settings::Settings;
use super::store::Store;
use crate::document::Node;
use crate::hook::{Defect, DefectKind as Kind, Holder, Origin, Owner, Plugin};
use crate::host::reader::{Opened, Reader, Reads};
use crate::host::{Places, subfolder};

struct Marketplace {
    name: String,
    folder: PathBuf,
    /// The plugins of a marketplace that is a local folder or file run from there, not from their copies in the cache.
    is_local: bool,
    catalogue: Option<Opened>,
}

pub(super) const INSTALLED: &str = "installed_plugins.json";

pub(super) fn read(reader: &mut Reader<'_>, places: &Places, settings: &Settings) {
    let store = Store::new(places, &reader.inventory, reader.files);
    let holder = Holder {
        origin: Origin::Plugin,
        name: "registry".into(),
        plugin: None,
    };
    let mut open = |name: &str, loss| {
        let path = store.own.join(name);
        // The host writes these itself, and a wrong guess at their meaning would lose plugins.
        reader.open(
            &path,
            &holder,
            Owner::Administrator,
            Reads::Utf8OrUtf16,
            loss,
        )
    };
    let installed = open(INSTALLED, "no installed plugin can be found");
    let known = open(
        "known_marketplaces.json",
        "the plugins of its marketplaces may not load",
    );
    reader
        .inventory
        .defects
        .extend(installed.as_ref().and_then(misshapen));
    let known = known
        .as_ref()
        .and_then(|file| file.source.document.root.as_ref());
    let mut marketplaces = Vec::new();
    let records = installed.iter().flat_map(|file| {
        file.get("plugins")
            .map_or(&[][..], Node::members)
            .iter()
            .map(move |m| (file, m))
    });
    for (file, member) in records {
        let Some(record) = active_record(&member.node, &places.project) else {
            continue;
        };
        let (name, market) = member.key.rsplit_once('@').unwrap_or((&member.key, ""));
        if !marketplaces
            .iter()
            .any(|known: &Marketplace| known.name == market)
        {
            marketplaces.extend(marketplace(
                reader,
                &store,
                market,
                known.and_then(|known| known.get(market)),
            ));
        }
        let market = marketplaces.iter().find(|known| known.name == market);
        let entry = market.and_then(|market| Entry::find(market.catalogue.as_ref()?, name));
        let (root, owner) = root(&store, record, market, entry.as_ref());
        let entry = Entry::recorded(file, record)
            .filter(|_| owner == Owner::Machine)
            .or(entry);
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
                subfolder::note_not_loaded(reader, &plugin.root, "Claude Code");
            } else if plugin.enabled.is_none() {
                // It is still repaired, since another project's settings may enable it.
                reader.inventory.not_loaded_here.push(plugin.root.clone());
            }
        } else {
            let message = format!(
                "The folder of this plugin, {}, is gone, so none of its hooks runs.",
                plugin.root.display()
            );
            let place = file
                .source
                .document
                .place(record.get("installPath").unwrap_or(record).span.clone());
            let advice = format!(
                "If it was just updated, type /reload-plugins or restart Claude Code. Otherwise install it again: claude plugin install {}",
                plugin.id
            );
            reader.inventory.defects.push(
                Defect::at(Kind::Unread, &Holder::plugin(&plugin), place, message).advise(advice),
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
fn read_seeded(reader: &mut Reader<'_>, store: &Store<'_>, id: &str) {
    let Some((name, market)) = id.rsplit_once('@') else {
        return;
    };
    let Some(root) = store.seeded_copy(name, market) else {
        return;
    };
    let catalogue = marketplace(reader, store, market, None).and_then(|market| market.catalogue);
    let entry = catalogue
        .as_ref()
        .and_then(|catalogue| Entry::find(catalogue, name));
    plugin::read(
        reader,
        &new_plugin(id, root, Owner::Administrator, store, Some(true)),
        entry,
    );
}

fn misshapen(registry: &Opened) -> Option<Defect> {
    let plugins = registry
        .get("plugins")
        .filter(|plugins| !plugins.is_object())?;
    let message = format!(
        "`plugins` is {} where an object {{ ... }} belongs, so no installed plugin can be found.",
        plugins.describe()
    );
    let defect = Defect::within(Kind::InvalidEntry, &registry.source, &plugins.span, message);
    Some(defect.advise("Move this file away, and install your plugins again."))
}

pub(super) fn new_plugin(
    id: &str,
    root: PathBuf,
    owner: Owner,
    store: &Store<'_>,
    enabled: Option<bool>,
) -> Rc<Plugin> {
    Rc::new(Plugin {
        id: id.into(),
        root,
        data: store.data(id),
        owner,
        enabled,
    })
}

/// Version 1 of the registry has one record for a plugin, version 2 one for each scope.
fn active_record<'a>(records: &'a Node, project: &Path) -> Option<&'a Node> {
    let rank = |record: &&Node| match record.text("projectPath") {
        Some(path) if Path::new(path) == project => 0,
        None => 1,
        Some(_) => 2,
    };
    records.one_or_many().iter().min_by_key(rank)
}

fn marketplace(
    reader: &mut Reader<'_>,
    store: &Store<'_>,
    name: &str,
    record: Option<&Node>,
) -> Option<Marketplace> {
    let location = record.and_then(|record| record.text("installLocation"));
    let source = record.and_then(|record| record.get("source"));
    let kind = source.and_then(|source| source.text("source"));
    let is_local = matches!(kind, Some("directory" | "file"));
    let (folder, owner) = if is_local {
        (PathBuf::from(location?), Owner::Shared)
    } else {
        store.marketplace(name, location)?
    };
    let path = match (kind, source.and_then(|source| source.text("path"))) {
        (Some("file"), Some(file)) => PathBuf::from(file),
        _ => folder.join(".claude-plugin").join("marketplace.json"),
    };
    let holder = Holder {
        origin: Origin::Plugin,
        name: format!("marketplace {name}"),
        plugin: None,
    };
    let catalogue = reader.open(
        &path,
        &holder,
        owner,
        Reads::Utf8,
        "the plugins of this marketplace may not load",
    );
    Some(Marketplace {
        name: name.into(),
        folder,
        is_local,
        catalogue,
    })
}

fn root(
    store: &Store<'_>,
    record: &Node,
    marketplace: Option<&Marketplace>,
    entry: Option<&Entry<'_>>,
) -> (PathBuf, Owner) {
    let declared = record
        .get("entryDeclarations")
        .and_then(|declared| declared.text("relativeSource"));
    let relative = declared.or_else(|| entry?.node.text("source"));
    match (marketplace.filter(|market| market.is_local), relative) {
        (Some(market), Some(relative)) => (
            market.folder.join(relative).components().collect(),
            Owner::Shared,
        ),
        _ => store.installed_copy(record.text("installPath").unwrap_or_default()),
    }
}
