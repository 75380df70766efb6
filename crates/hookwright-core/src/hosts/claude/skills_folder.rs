//! The plugins that load with no install step: a folder with a manifest, among the user's or the project's skills.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use hookwright_syntax::document::Location;

use super::manifest::{MANIFEST, SKILLS_DIR_SUFFIX, has_manifest};
use super::plugin;
use super::registry::new_plugin;
use super::settings::ClaudeSettings;
use super::store::PluginStore;
use crate::fs::{Files, ReadError};
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::InventoryReader;
use crate::hosts::{SearchRoots, subfolder, worktree};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, HookSource, LoadState, Owner, SourceKind,
};

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    search_roots: &SearchRoots,
    settings: &ClaudeSettings,
) {
    let files = reader.files;
    let config_dir = reader.inventory.config_dir.clone();
    let project = search_roots.project.join(".claude");
    let store = PluginStore::new(search_roots, &reader.inventory, files);
    for root in &plugins_in(files, &config_dir.join("skills")) {
        let owner = Owner::Machine.unless_shared(files, &config_dir, &root.join(MANIFEST));
        read_plugin(reader, &store, settings, root, owner);
    }
    if files.real_path(&project) == files.real_path(&config_dir) {
        return;
    }
    let skills = project.join("skills");
    for root in &plugins_in(files, &skills) {
        let first = reader.inventory.hooks.len();
        read_plugin(reader, &store, settings, root, Owner::Shared);
        if is_trusted(search_roots, files) {
            subfolder::report_not_loaded(reader, root, "Claude Code");
        } else {
            let message = "You have not told Claude Code to trust this project, so it does not load this plugin.";
            let advice = "If you do trust it, start `claude` here and say so when it asks.";
            report_plugin_not_loaded(reader, first, Kind::SwitchedOff, message.into(), advice);
        }
    }
    if let Some(original) = reader.inventory.in_main_checkout(&skills) {
        for root in &plugins_in(files, &original) {
            let hooks = skills
                .join(root.file_name().unwrap_or_default())
                .join("hooks")
                .join("hooks.json");
            worktree::report_missing_in_worktree(reader, &hooks, SourceKind::Project);
        }
    }
}

/// Of two plugins with one name, Claude Code 2.1.358 loads the one that the file system lists first.
fn plugins_in(files: &Files, skills: &Path) -> Vec<PathBuf> {
    let mut roots: Vec<_> = files
        .list(skills)
        .iter()
        .filter(|root| has_manifest(files, root))
        .cloned()
        .collect();
    let name = |root: &PathBuf| {
        Some(
            files
                .document(&root.join(MANIFEST))
                .ok()?
                .get("name")?
                .as_str()?
                .to_owned(),
        )
    };
    let mut names = HashSet::default();
    if !roots.iter().filter_map(name).all(|name| names.insert(name)) {
        let unsorted: Vec<_> = skills
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        roots.sort_by_cached_key(|root| unsorted.iter().position(|path| path == root));
    }
    roots
}

/// The plugin's id comes from the name in its manifest, whatever its folder is called.
fn read_plugin(
    reader: &mut InventoryReader<'_>,
    store: &PluginStore<'_>,
    settings: &ClaudeSettings,
    root: &Path,
    owner: Owner,
) {
    let manifest = reader.files.document(&root.join(MANIFEST)).ok();
    let manifest = manifest
        .as_ref()
        .and_then(|file| file.root.as_ref())
        .filter(|root| root.is_object());
    let name = manifest
        .and_then(|manifest| manifest.get_str("name"))
        .filter(|name| !name.is_empty());
    let is_namesake = |id: &str| {
        id.rsplit_once('@')
            .is_some_and(|(other, _)| Some(other) == name)
    };
    let enabled_plugins = reader
        .inventory
        .plugins
        .iter()
        .filter(|other| other.enabled == Some(true));
    let namesake = enabled_plugins
        .filter(|other| is_namesake(&other.id))
        .map(|other| other.root.clone())
        .next();

    // A plugin that does not load goes by its folder's name, as it does in Claude Code's own messages.
    let by_folder = format!(
        "{}{SKILLS_DIR_SUFFIX}",
        root.file_name().unwrap_or_default().to_string_lossy()
    );
    let id = match name {
        Some(name) if namesake.is_none() => format!("{name}{SKILLS_DIR_SUFFIX}"),
        _ => by_folder.clone(),
    };
    if id != by_folder {
        reader.inventory.former_names.push((id.clone(), by_folder));
    }
    let first = reader.inventory.hooks.len();
    let enabled = settings.enabled_plugins.get(&id).copied();
    plugin::read(
        reader,
        &new_plugin(&id, root.to_owned(), owner, store, enabled.or(Some(true))),
        None,
    );

    if let Some(namesake) = namesake {
        let message = format!(
            "The plugin in {} has the same name, so Claude Code does not load this one.",
            namesake.display()
        );
        report_plugin_not_loaded(
            reader,
            first,
            Kind::SwitchedOff,
            message,
            "Give it another `name` in its manifest.",
        );
    } else if manifest.is_some() && name.is_none() {
        let message = "The manifest has no `name`, so Claude Code does not load this plugin.";
        report_plugin_not_loaded(
            reader,
            first,
            Kind::InvalidEntry,
            message.into(),
            "Add a `name` to the manifest.",
        );
    }
}

/// Says why the plugin whose hooks were read since `first` does not load, if it has any.
fn report_plugin_not_loaded(
    reader: &mut InventoryReader<'_>,
    first: usize,
    kind: Kind,
    message: String,
    advice: &str,
) {
    let Some(plugin) = reader
        .inventory
        .hooks
        .get(first)
        .and_then(|hook| hook.plugin())
    else {
        return;
    };
    let location = Location::file(&join_normalized(&plugin.root, MANIFEST));
    let fault = ConfigFault::at_location(kind, &HookSource::plugin(plugin), location, message)
        .with_advice(advice);
    reader.inventory.faults.push(fault);
    let load_state = if kind == Kind::SwitchedOff {
        LoadState::Disabled
    } else {
        LoadState::Rejected
    };
    reader.set_load_state(first, load_state, |_| true);
}

/// Trust in a folder reaches down to the edge of a repository, and from a main checkout to its worktrees.
/// A record that cannot be read counts as trust, so that no hook which may run goes unjudged.
fn is_trusted(search_roots: &SearchRoots, files: &Files) -> bool {
    let folder = search_roots
        .path_from_variable("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| search_roots.home.clone());
    let record = match files.document(&folder.join(".claude.json")) {
        Ok(record) => record,
        Err(cause) => return cause != ReadError::Missing,
    };
    let Some(root) = &record.root else {
        return true;
    };
    let is_inside = |up: &&Path| {
        search_roots
            .repository
            .as_ref()
            .is_none_or(|root| up.starts_with(root))
    };
    let mut folders = search_roots
        .project
        .ancestors()
        .take_while(is_inside)
        .chain(search_roots.main_checkout.as_deref());
    let projects = root.get("projects").map_or(&[][..], |all| all.members());
    folders.any(|folder| {
        let mut entries = projects
            .iter()
            .filter(|entry| Path::new(&entry.key) == folder);
        entries.any(|entry| {
            entry
                .node
                .get("hasTrustDialogAccepted")
                .and_then(|node| node.as_bool())
                == Some(true)
        })
    })
}
