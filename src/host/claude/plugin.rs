//! One plugin's hooks: its hooks file, its manifest, and its entry in a marketplace.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::events::EVENTS;
use super::frontmatter;
use crate::document::{Node, Place};
use crate::files::Files;
use crate::hook::{Defect, DefectKind as Kind, Holder, Loading, Owner, Plugin, Source};
use crate::host::reader::{Opened, Reader, Reads};

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
const LOSS: &str = "Claude Code runs none of the hooks in it";

/// A plugin's entry in its marketplace's catalogue, or the registry's copy of it.
pub(super) struct Entry<'a> {
    catalogue: &'a Opened,
    pub node: &'a Node,
    owner: Owner,
}

impl<'a> Entry<'a> {
    pub fn find(catalogue: &'a Opened, name: &str) -> Option<Self> {
        let node = catalogue
            .get("plugins")?
            .items()
            .iter()
            .find(|entry| entry.text("name") == Some(name))?;
        Some(Self {
            catalogue,
            node,
            owner: catalogue.source.owner,
        })
    }

    /// Claude Code 2.1.358 runs what the entry declared when the plugin was installed, whatever it says now.
    pub fn recorded(registry: &'a Opened, record: &'a Node) -> Option<Self> {
        Some(Self {
            catalogue: registry,
            node: record.get("entryDeclarations")?,
            owner: Owner::Machine,
        })
    }
}

pub(super) fn has_manifest(files: &Files, root: &Path) -> bool {
    files.exists(&inside(root, MANIFEST))
}

pub(super) fn inside(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}

pub(super) fn read(reader: &mut Reader<'_>, plugin: &Rc<Plugin>, entry: Option<Entry<'_>>) {
    reader.inventory.plugins.push(plugin.clone());
    let (holder, first) = (Holder::plugin(plugin), reader.inventory.hooks.len());
    let loss = "Claude Code runs none of this plugin's hooks";
    let manifest = reader.open(
        &inside(&plugin.root, MANIFEST),
        &holder,
        plugin.owner,
        Reads::Utf8,
        loss,
    );
    let mut paths = vec![inside(&plugin.root, "hooks/hooks.json")];
    hooks_file(reader, plugin, &paths[0]);
    let mut is_lost = manifest.as_ref().is_some_and(|manifest| manifest.is_lost);
    if let Some((manifest, root)) = manifest
        .as_ref()
        .and_then(|file| Some((file, file.source.document.root.as_ref()?)))
    {
        reader.repeated_keys(&manifest.source, root);
        for declared in root.get("hooks").map_or(&[][..], Node::one_or_many) {
            match declared.as_str() {
                Some(_) => named_file(reader, plugin, &manifest.source, declared, &mut paths),
                None => is_lost |= reader.events(manifest, declared),
            }
        }
    }
    reader.set_loading(first, Loading::Lost, |_| is_lost);
    if let Some(entry) = &entry {
        marketplace_hooks(reader, &holder, entry, first);
    }
    let manifest = manifest
        .as_ref()
        .and_then(|file| file.source.document.root.as_ref());
    let declarations: Vec<_> = manifest
        .into_iter()
        .chain(entry.map(|entry| entry.node))
        .collect();
    frontmatter::read_plugin(reader, plugin, &declarations);
}

fn named_file(
    reader: &mut Reader<'_>,
    plugin: &Rc<Plugin>,
    manifest: &Rc<Source>,
    node: &Node,
    paths: &mut Vec<PathBuf>,
) {
    let name = node.as_str().unwrap_or_default();
    let path = inside(&plugin.root, name);
    let defect = |kind, message: String| Defect::within(kind, manifest, &node.span, message);
    if !name.starts_with("./") {
        let mend = reader
            .files
            .is_file(&path)
            .then(|| manifest.document.replace(node, format!("./{name}")));
        let message = "A path in a plugin's manifest must start with `./`, or Claude Code refuses the plugin.";
        reader.inventory.defects.push(
            defect(Kind::InvalidEntry, message.into())
                .advise("Put ./ before it.")
                .mend(mend.filter(|_| Path::new(name).is_relative())),
        );
    }
    if paths.contains(&path) {
        let message = format!(
            "The manifest names {name}, which is loaded anyway. Older versions of Claude Code refuse that as a duplicate."
        );
        let is_whole = manifest
            .document
            .get("hooks")
            .is_some_and(|hooks| hooks.span == node.span);
        let mend = manifest
            .document
            .root
            .as_ref()
            .filter(|_| is_whole)
            .and_then(|root| manifest.document.remove(root, "hooks"));
        reader.inventory.defects.push(
            defect(Kind::RepeatedFile, message)
                .advise("Remove it from the manifest.")
                .mend(mend),
        );
    } else if !reader.files.exists(&path) {
        let message =
            format!("The manifest names {name}, which does not exist, so those hooks are missing.");
        reader.inventory.defects.push(
            defect(Kind::Unread, message).advise("Install the plugin again, or tell its author."),
        );
    } else {
        hooks_file(reader, plugin, &path);
        paths.push(path);
    }
}

pub(super) fn hooks_file(reader: &mut Reader<'_>, plugin: &Rc<Plugin>, path: &Path) {
    let Some(mut file) = reader.open(
        path,
        &Holder::plugin(plugin),
        plugin.owner,
        Reads::PlainUtf8,
        LOSS,
    ) else {
        return;
    };
    let source = file.source.clone();
    let Some(root) = source
        .document
        .root
        .as_ref()
        .filter(|root| root.is_object())
    else {
        return;
    };
    if let Some(node) = root
        .get("description")
        .filter(|node| node.as_str().is_none())
    {
        let message = format!(
            "`description` is {} where text belongs, so {LOSS}.",
            node.describe()
        );
        reader.inventory.defects.push(
            Defect::within(Kind::InvalidEntry, &source, &node.span, message)
                .advise("Write it as text."),
        );
        file.is_lost = true;
    }
    reader.wrapped_events(file, &EVENTS, LOSS);
}

/// Inline hooks in a marketplace entry replace the plugin's own for each event that they name.
fn marketplace_hooks(reader: &mut Reader<'_>, holder: &Holder, entry: &Entry<'_>, first: usize) {
    let Some(hooks) = entry.node.get("hooks") else {
        return;
    };
    let catalogue = &entry.catalogue.source;
    let source = Rc::new(Source {
        holder: holder.clone(),
        document: catalogue.document.clone(),
        owner: entry.owner,
    });
    let own = &reader.inventory.hooks[first..];
    if !hooks.is_object() {
        let root = holder
            .plugin
            .as_ref()
            .map(|plugin| plugin.root.clone())
            .unwrap_or_default();
        let is_read_anyway = |node: &Node| {
            node.as_str().is_some_and(|name| {
                own.iter()
                    .any(|hook| hook.document().path == inside(&root, name))
            })
        };
        if !hooks.one_or_many().iter().all(is_read_anyway) {
            let message = "Claude Code does not read a hooks file that only a marketplace entry names, so those hooks do not run.";
            let defect = Defect::within(Kind::Unread, &source, &hooks.span, message);
            reader.inventory.defects.push(
                defect.advise("Its author should name the file in the plugin's own plugin.json."),
            );
        }
        return;
    }
    let replaced: Vec<(String, Place)> = hooks
        .members()
        .iter()
        .filter(|m| own.iter().any(|hook| hook.event == m.key))
        .map(|member| {
            (
                member.key.clone(),
                source.document.place(member.key_span.clone()),
            )
        })
        .collect();
    reader.set_loading(first, Loading::Dormant, |hook| {
        hooks.get(&hook.event).is_some()
    });
    for (event, place) in replaced {
        let message = format!(
            "This marketplace entry replaces the plugin's own {event} hooks, which therefore do not run."
        );
        let defect = Defect {
            event: Some(event),
            ..Defect::at(Kind::SwitchedOff, holder, place, message)
        };
        reader
            .inventory
            .defects
            .push(defect.advise("Its author should declare them in one place."));
    }
    reader.events(
        &Opened {
            source,
            is_lost: entry.catalogue.is_lost,
        },
        hooks,
    );
}
