//! Which plugins are installed, and from which folder each really runs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::plugin::{self, Entry};
use super::settings::Settings;
use crate::document::Node;
use crate::hook::{Defect, DefectKind as Kind, Holder, Inventory, Origin, Owner, Plugin};
use crate::host::Places;
use crate::host::reader::{Opened, Reader, Reads};

struct Marketplace {
    name: String,
    folder: PathBuf,
    /// The plugins inside a local folder run from there, not from their copies in the cache.
    is_local: bool,
    catalogue: Option<Opened>,
}

pub(super) const INSTALLED: &str = "installed_plugins.json";

pub(super) fn folder(places: &Places, inventory: &Inventory) -> PathBuf {
    places.folder("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or_else(|| inventory.folder.join("plugins"))
}

pub(super) fn read(reader: &mut Reader<'_>, places: &Places, settings: &Settings) {
    let own = reader.inventory.folder.clone();
    let folder = folder(places, &reader.inventory);
    let holder = Holder { origin: Origin::Plugin, name: "registry".into(), plugin: None };
    let mut open = |name: &str, loss| {
        let path = folder.join(name);
        // The host writes these itself, and a wrong guess at their meaning would lose plugins.
        reader.open(&path, &holder, Owner::Administrator, Reads::Utf8OrUtf16, loss)
    };
    let installed = open(INSTALLED, "no installed plugin can be found");
    let known = open("known_marketplaces.json", "the plugins of its marketplaces may not load");
    reader.inventory.defects.extend(installed.as_ref().and_then(misshapen));
    let known = known.as_ref().and_then(|file| file.source.document.root.as_ref());
    let mut marketplaces = Vec::new();
    let records = installed
        .iter()
        .flat_map(|file| file.get("plugins").map_or(&[][..], Node::members).iter().map(move |m| (file, m)));
    for (file, member) in records {
        let Some(record) = active_record(&member.node, &places.project) else { continue };
        let (name, market) = member.key.rsplit_once('@').unwrap_or((&member.key, ""));
        if !marketplaces.iter().any(|known: &Marketplace| known.name == market) {
            marketplaces.extend(known.and_then(|known| marketplace(reader, market, known.get(market)?)));
        }
        let market = marketplaces.iter().find(|known| known.name == market);
        let entry = market.and_then(|market| Entry::find(market.catalogue.as_ref()?, name));
        let (root, owner) = root(record, market, entry.as_ref());
        let entry = Entry::recorded(file, record).filter(|_| owner == Owner::Machine).or(entry);
        let plugin =
            new_plugin(&member.key, root, owner, &folder, settings.enabled_plugins.get(&member.key).copied());
        if plugin.root.is_absolute() && reader.files.is_folder(&plugin.root) {
            plugin::read(reader, &plugin, entry);
        } else {
            let message = format!(
                "The folder of this plugin, {}, is gone, so none of its hooks runs.",
                plugin.root.display()
            );
            let place = file.source.document.place(record.get("installPath").unwrap_or(record).span.clone());
            let advice = format!(
                "If it was just updated, type /reload-plugins or restart Claude Code. Otherwise install it again: claude plugin install {}",
                plugin.id
            );
            reader
                .inventory
                .defects
                .push(Defect::at(Kind::Unread, &Holder::plugin(&plugin), place, message).advise(advice));
        }
    }
    let skills = own.join("skills");
    for root in reader.files.list(&skills).iter().filter(|root| plugin::has_manifest(reader.files, root)) {
        let id = format!("{}@skills-dir", root.file_name().unwrap_or_default().to_string_lossy());
        let owner = Owner::Machine.unless_shared(reader.files, &own, &root.join(plugin::MANIFEST));
        let enabled = settings.enabled_plugins.get(&id).copied().or(Some(true));
        plugin::read(reader, &new_plugin(&id, root.clone(), owner, &folder, enabled), None);
    }
}

fn misshapen(registry: &Opened) -> Option<Defect> {
    let plugins = registry.get("plugins").filter(|plugins| !plugins.is_object())?;
    let message = format!(
        "`plugins` is {} where an object {{ ... }} belongs, so no installed plugin can be found.",
        plugins.describe()
    );
    let defect = Defect::within(Kind::InvalidEntry, &registry.source, &plugins.span, message);
    Some(defect.advise("Move this file away, and install your plugins again."))
}

fn new_plugin(id: &str, root: PathBuf, owner: Owner, plugins: &Path, enabled: Option<bool>) -> Rc<Plugin> {
    let data = plugins.join("data").join(id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"));
    Rc::new(Plugin { id: id.into(), root, data, owner, enabled })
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

fn marketplace(reader: &mut Reader<'_>, name: &str, record: &Node) -> Option<Marketplace> {
    let folder = PathBuf::from(record.text("installLocation")?);
    let is_local = record.get("source").and_then(|source| source.text("source")) == Some("directory");
    let holder = Holder { origin: Origin::Plugin, name: format!("marketplace {name}"), plugin: None };
    let owner = if is_local { Owner::Shared } else { Owner::Machine };
    let path = folder.join(".claude-plugin").join("marketplace.json");
    let catalogue =
        reader.open(&path, &holder, owner, Reads::Utf8, "the plugins of this marketplace may not load");
    Some(Marketplace { name: name.into(), folder, is_local, catalogue })
}

fn root(record: &Node, marketplace: Option<&Marketplace>, entry: Option<&Entry<'_>>) -> (PathBuf, Owner) {
    let declared = record.get("entryDeclarations").and_then(|declared| declared.text("relativeSource"));
    let relative = declared.or_else(|| entry?.node.text("source"));
    match (marketplace.filter(|market| market.is_local), relative) {
        (Some(market), Some(relative)) => {
            (market.folder.join(relative).components().collect(), Owner::Shared)
        }
        _ => (record.text("installPath").unwrap_or_default().into(), Owner::Machine),
    }
}
