//! Recognises the manifests and folders of agents that hookwright does not support.

use std::path::Path;

use super::detect_host::{agent_display_name, name_words};
use super::layouts::layouts;
use crate::fs::Files;

/// Hidden folders that belong to no agent.
const NEUTRAL_FOLDERS: [&str; 9] = [
    "backup",
    "cache",
    "config",
    "devcontainer",
    "dotfiles",
    "hooks",
    "local",
    "templates",
    "worktrees",
];

fn names_our_host(path: &Path) -> bool {
    name_words(path.file_name())
        .iter()
        .any(|word| layouts().any(|layout| layout.host.as_str() == word))
}

/// The agent whose manifest this is, as `NAME.plugin.json`, `NAME-extension.json` or `.NAME-plugin/plugin.json` is.
fn agent_for_manifest(file: &Path) -> Option<&'static str> {
    let named = match file.file_name()?.to_str()?.strip_suffix(".json")? {
        "plugin" => file
            .parent()
            .filter(|folder| hidden_name(folder).is_some())?,
        stem => {
            let (_, kind) = stem.rsplit_once(['.', '-', '_'])?;
            if !["plugin", "extension"].contains(&kind) {
                return None;
            }
            file
        }
    };
    (!names_our_host(named)).then(|| agent_display_name(&name_words(named.file_name())))
}

/// The agent that has a manifest in this folder.
fn agent_for_plugin(root: &Path, files: &Files) -> Option<&'static str> {
    files.list(root).iter().find_map(|entry| {
        let manifest = if hidden_name(entry).is_some() {
            entry.join("plugin.json")
        } else {
            entry.clone()
        };
        let agent = agent_for_manifest(&manifest)?;
        files.is_file(&manifest).then_some(agent)
    })
}

/// The agent whose own folder this is, as `.NAME` is.
fn agent_for_folder(folder: &Path) -> Option<&'static str> {
    let name = hidden_name(folder)?;
    let is_a_name = name
        .chars()
        .all(|c| c.is_ascii_lowercase() || c == '-' || c == '_');
    (is_a_name && !NEUTRAL_FOLDERS.contains(&name))
        .then(|| agent_display_name(&name_words(folder.file_name())))
}

/// The agent that owns a file which no manifest of our hosts names. The nearest sign decides, among `folders`.
pub(super) fn agent_for_file<'a>(
    file: &Path,
    folders: impl Iterator<Item = &'a Path>,
    files: &Files,
) -> Option<&'static str> {
    if names_our_host(file) {
        return None;
    }
    if let Some(agent) = agent_for_manifest(file) {
        return Some(agent);
    }
    for folder in folders {
        let is_our_plugin = layouts().any(|layout| layout.has_manifest(folder, files));
        if is_our_plugin || (hidden_name(folder).is_some() && names_our_host(folder)) {
            return None;
        }
        // A repository's own name says nothing, and nor does what lies above it.
        if files.exists(&folder.join(".git")) {
            return agent_for_plugin(folder, files);
        }
        if let Some(agent) = agent_for_folder(folder).or_else(|| agent_for_plugin(folder, files)) {
            return Some(agent);
        }
    }
    None
}

fn hidden_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_prefix('.')
}
