//! One plugin's hooks: its hooks file, its manifest, and its entry in a marketplace.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry::NEVER;
use hookwright_syntax::document::{Location, Node};

use super::frontmatter;
use super::manifest::MANIFEST;
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, Hook, HookFile, HookSource, LoadState, Owner, Plugin,
};

const CONSEQUENCE: &str = "Claude Code runs none of the hooks in it";

/// A plugin's entry in its marketplace's catalogue, or the registry's copy of it.
pub(super) struct MarketplaceEntry<'a> {
    file: &'a OpenedFile,
    pub node: &'a Node,
    owner: Owner,
}

impl<'a> MarketplaceEntry<'a> {
    pub fn find(catalogue: &'a OpenedFile, name: &str) -> Option<Self> {
        let node = catalogue
            .get("plugins")?
            .items()
            .iter()
            .find(|entry| entry.get_str("name") == Some(name))?;
        Some(Self {
            file: catalogue,
            node,
            owner: catalogue.file.owner,
        })
    }

    /// Claude Code 2.1.358 runs what the entry declared when the plugin was installed, whatever it says now.
    pub fn from_registry(registry: &'a OpenedFile, record: &'a Node) -> Option<Self> {
        Some(Self {
            file: registry,
            node: record.get("entryDeclarations")?,
            owner: Owner::Machine,
        })
    }
}

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    entry: Option<MarketplaceEntry<'_>>,
) {
    reader.inventory.plugins.push(plugin.clone());
    let hook_source = HookSource::plugin(plugin);
    let first = reader.inventory.hooks.len();
    let consequence = "Claude Code runs none of this plugin's hooks";
    let manifest = reader.open(
        &join_normalized(&plugin.root, MANIFEST),
        &hook_source,
        plugin.owner,
        AcceptedEncoding::Utf8WithOptionalBom,
        consequence,
    );
    let mut paths = vec![join_normalized(&plugin.root, "hooks/hooks.json")];
    read_hooks_file(reader, plugin, &paths[0]);
    let mut is_rejected = manifest
        .as_ref()
        .is_some_and(|manifest| manifest.is_rejected);
    if let Some(manifest) = &manifest
        && let Some(root) = &manifest.file.document.root
    {
        reader.check_duplicate_keys(&manifest.file, root);
        for declared in root.get("hooks").map_or(&[][..], Node::one_or_many) {
            match declared.as_str() {
                Some(_) => read_declared_file(reader, plugin, &manifest.file, declared, &mut paths),
                None => is_rejected |= reader.read_events(manifest, declared),
            }
        }
    }
    reader.set_load_state(first, LoadState::Rejected, |_| is_rejected);
    if let Some(entry) = &entry {
        read_marketplace_hooks(reader, &hook_source, entry, first);
    }
    let manifest = manifest
        .as_ref()
        .and_then(|file| file.file.document.root.as_ref());
    let declarations: Vec<_> = manifest
        .into_iter()
        .chain(entry.map(|entry| entry.node))
        .collect();
    frontmatter::read_plugin(reader, plugin, &declarations);
}

fn read_declared_file(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    manifest: &Rc<HookFile>,
    node: &Node,
    paths: &mut Vec<PathBuf>,
) {
    let name = node.as_str().unwrap_or_default();
    let path = join_normalized(&plugin.root, name);
    let fault = |kind, message: String| ConfigFault::at_span(kind, manifest, &node.span, message);
    if !name.starts_with("./") {
        let is_repairable = reader.files.is_file(&path) && Path::new(name).is_relative();
        let edit = is_repairable.then(|| manifest.document.replace(node, format!("./{name}")));
        let message = "A path in a plugin's manifest must start with `./`, or Claude Code refuses the plugin.";
        reader.inventory.faults.push(
            fault(Kind::InvalidEntry, message.into())
                .with_advice("Put ./ before it.")
                .with_edits(edit),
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
        let edit = match &manifest.document.root {
            Some(root) if is_whole => manifest.document.remove_member(root, "hooks"),
            _ => None,
        };
        reader.inventory.faults.push(
            fault(Kind::RepeatedFile, message)
                .with_advice("Remove it from the manifest.")
                .with_edits(edit),
        );
    } else if !reader.files.exists(&path) {
        let message =
            format!("The manifest names {name}, which does not exist, so those hooks are missing.");
        reader.inventory.faults.push(
            fault(Kind::NotLoaded, message)
                .with_advice("Install the plugin again, or tell its author."),
        );
    } else {
        read_hooks_file(reader, plugin, &path);
        paths.push(path);
    }
}

pub(super) fn read_hooks_file(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>, path: &Path) {
    let Some(mut file) = reader.open(
        path,
        &HookSource::plugin(plugin),
        plugin.owner,
        AcceptedEncoding::PlainUtf8,
        CONSEQUENCE,
    ) else {
        return;
    };
    let source = file.file.clone();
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
            "`description` is {} where text belongs, so {CONSEQUENCE}.",
            node.describe_type()
        );
        reader.inventory.faults.push(
            ConfigFault::at_span(Kind::InvalidEntry, &source, &node.span, message)
                .with_advice("Write it as text."),
        );
        file.is_rejected = true;
    }
    reader.read_hooks_object(file, HostName::Claude.spec().events, CONSEQUENCE);
    reader
        .inventory
        .hooks
        .retain(|hook| !is_for_other_host(hook));
}

/// Whether `vendor` wrote this entry for a host that reads the same file, in a form that Claude Code never runs.
fn is_for_other_host(hook: &Hook) -> bool {
    let is_translated = hook
        .wrapper()
        .is_some_and(|wrapper| wrapper.wrapped.options.written_for.is_some());
    is_translated && (hook.known_event().is_none() || hook.condition() == Some(NEVER))
}

/// Inline hooks in a marketplace entry replace the plugin's own for each event that they name.
fn read_marketplace_hooks(
    reader: &mut InventoryReader<'_>,
    hook_source: &HookSource,
    entry: &MarketplaceEntry<'_>,
    first: usize,
) {
    let Some(hooks) = entry.node.get("hooks") else {
        return;
    };
    let catalogue = &entry.file.file;
    let source = Rc::new(HookFile {
        hook_source: hook_source.clone(),
        document: catalogue.document.clone(),
        owner: entry.owner,
    });
    let own = &reader.inventory.hooks[first..];
    if !hooks.is_object() {
        let root = hook_source
            .plugin
            .as_ref()
            .map(|plugin| plugin.root.clone())
            .unwrap_or_default();
        let is_read_anyway = |node: &Node| {
            node.as_str().is_some_and(|name| {
                own.iter()
                    .any(|hook| hook.document().path == join_normalized(&root, name))
            })
        };
        if !hooks.one_or_many().iter().all(is_read_anyway) {
            let message = "Claude Code does not read a hooks file that only a marketplace entry names, so those hooks do not run.";
            let fault = ConfigFault::at_span(Kind::NotLoaded, &source, &hooks.span, message);
            reader.inventory.faults.push(
                fault.with_advice(
                    "Its author should name the file in the plugin's own plugin.json.",
                ),
            );
        }
        return;
    }
    let replaced: Vec<(String, Location)> = hooks
        .members()
        .iter()
        .filter(|m| own.iter().any(|hook| hook.event == m.key))
        .map(|member| {
            (
                member.key.clone(),
                source.document.location(member.key_span.clone()),
            )
        })
        .collect();
    reader.set_load_state(first, LoadState::Disabled, |hook| {
        hooks.get(&hook.event).is_some()
    });
    for (event, location) in replaced {
        let message = format!(
            "This marketplace entry replaces the plugin's own {event} hooks, which therefore do not run."
        );
        let fault = ConfigFault {
            event: Some(event),
            ..ConfigFault::at_location(Kind::SwitchedOff, hook_source, location, message)
        };
        reader
            .inventory
            .faults
            .push(fault.with_advice("Its author should declare them in one place."));
    }
    reader.read_events(
        &OpenedFile {
            file: source,
            is_rejected: entry.file.is_rejected,
        },
        hooks,
    );
}
