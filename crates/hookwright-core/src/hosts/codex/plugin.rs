//! Installed plugins: which copy in the cache runs, and which hooks its manifest names.

use std::cmp::Ordering;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::{Location, Node};
use semver::Version;

use super::config::CodexConfig;
use super::hooks_file;
use crate::fs::Files;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, LoadState, Owner, Plugin};

const CODEX_MANIFEST_FOLDER: &str = ".codex-plugin";
/// The first that holds a `plugin.json` wins.
const MANIFEST_FOLDERS: [&str; 3] = [CODEX_MANIFEST_FOLDER, ".claude-plugin", ".cursor-plugin"];
const CONSEQUENCE: &str = "Codex runs none of this plugin's hooks";

pub(super) fn read_installed(reader: &mut InventoryReader<'_>, config: &CodexConfig) {
    let plugins = reader.inventory.config_dir.join("plugins");
    for (id, &is_enabled) in &config.plugins {
        if id.contains(['/', '\\']) || id.contains("..") {
            continue;
        }
        let Some((name, market)) = id.rsplit_once('@') else {
            continue;
        };
        let cache = plugins.join("cache").join(market).join(name);
        let versions = reader.files.list(&cache);
        let versions: Vec<_> = versions
            .iter()
            .filter(|path| is_version_folder(reader.files, path))
            .collect();
        let active = versions
            .iter()
            .copied()
            .max_by(|one, other| compare_versions(&name_of(one), &name_of(other)));
        let plugin = Rc::new(Plugin {
            id: id.clone(),
            root: active.unwrap_or(&cache).clone(),
            data_dir: plugins.join("data").join(format!("{name}-{market}")),
            owner: Owner::Machine,
            enabled: Some(is_enabled),
        });
        let had_hooks = || {
            let keys = config.approvals().map_or(&[][..], Node::members);
            keys.iter()
                .any(|member| member.key.starts_with(&format!("{id}:")))
        };
        if active.is_some() {
            read(reader, &plugin);
            if versions.len() > 1
                && let Some(fault) = check_stray_copy(reader.files, &plugin)
            {
                reader.inventory.faults.push(fault);
            }
        } else if had_hooks() {
            let message = format!(
                "The folder of this plugin, {}, is gone, so none of its hooks runs.",
                cache.display()
            );
            let fault = ConfigFault::at_location(
                Kind::NotLoaded,
                &HookSource::plugin(&plugin),
                Location::file(&cache),
                message,
            );
            reader
                .inventory
                .faults
                .push(fault.with_advice(format!("Install it again: codex plugin add {id}")));
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_version_folder(files: &Files, path: &Path) -> bool {
    files.is_folder(path)
        && name_of(path)
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// `local` first, then as semantic versions if both are, else as text. So `1.2.0.bak` beats `1.10.0`.
fn compare_versions(one: &str, other: &str) -> Ordering {
    (one == "local").cmp(&(other == "local")).then_with(|| {
        match (Version::parse(one), Version::parse(other)) {
            (Ok(one), Ok(other)) => one.cmp(&other),
            _ => one.cmp(other),
        }
    })
}

/// Notices that the folder which runs is not named after the version in it, as a backup is not.
fn check_stray_copy(files: &Files, plugin: &Rc<Plugin>) -> Option<ConfigFault> {
    let manifest = files.document(&manifest_path(files, &plugin.root)?).ok()?;
    let name = name_of(&plugin.root);
    let version = manifest.get("version")?.as_str()?;
    let message = format!(
        "Codex runs this plugin from `{name}`, which looks like a stray copy, and ignores the others."
    );
    let fault = ConfigFault::at_location(
        Kind::SwitchedOff,
        &HookSource::plugin(plugin),
        Location::file(&plugin.root),
        message,
    );
    (name != version && name != "local")
        .then(|| fault.with_advice("Move that folder out of Codex's cache."))
}

fn manifest_path(files: &Files, root: &Path) -> Option<PathBuf> {
    MANIFEST_FOLDERS
        .iter()
        .map(|folder| root.join(folder).join("plugin.json"))
        .find(|path| files.exists(path))
}

fn default_hooks_file(plugin: &Plugin) -> PathBuf {
    plugin.root.join("hooks").join("hooks.json")
}

pub(super) fn read(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>) {
    reader.inventory.plugins.push(plugin.clone());
    let hook_source = HookSource::plugin(plugin);
    let first = reader.inventory.hooks.len();
    let path = manifest_path(reader.files, &plugin.root);
    let manifest = path.and_then(|path| {
        reader.open(
            &path,
            &hook_source,
            plugin.owner,
            AcceptedEncoding::PlainUtf8,
            CONSEQUENCE,
        )
    });
    let mut replaces_default = false;
    if let Some(fault) = manifest.as_ref().and_then(check_mixed_list) {
        return reader.inventory.faults.push(fault);
    }
    if let Some(manifest) = &manifest {
        for declared in manifest.get("hooks").map_or(&[][..], Node::one_or_many) {
            replaces_default |= match declared.as_str() {
                Some(name) => read_declared_file(reader, plugin, manifest, declared, name),
                None => read_inline_hooks(reader, plugin, manifest, declared),
            };
        }
    }
    if !replaces_default {
        hooks_file::read(
            reader,
            &default_hooks_file(plugin),
            &hook_source,
            plugin.owner,
        );
    }
    if manifest.is_none() && reader.inventory.hooks.len() > first {
        let message =
            format!("This plugin has no {CODEX_MANIFEST_FOLDER}/plugin.json, so {CONSEQUENCE}.");
        let fault = ConfigFault::at_location(
            Kind::NotLoaded,
            &hook_source,
            Location::file(&default_hooks_file(plugin)),
            message,
        );
        reader
            .inventory
            .faults
            .push(fault.with_advice("Install the plugin again, or tell its author."));
    }
    reader.set_load_state(first, LoadState::Rejected, |_| {
        manifest
            .as_ref()
            .is_none_or(|manifest| manifest.is_rejected)
    });
}

fn check_mixed_list(manifest: &OpenedFile) -> Option<ConfigFault> {
    let list = manifest.get("hooks")?;
    let paths = list
        .items()
        .iter()
        .filter(|item| item.as_str().is_some())
        .count();
    let message = "This list mixes paths and objects. Codex takes one kind or the other, so none of these hooks runs.";
    let fault = ConfigFault::at_span(Kind::InvalidEntry, &manifest.file, &list.span, message);
    (paths > 0 && paths < list.items().len())
        .then(|| fault.with_advice("Its author should move the objects into files."))
}

/// Returns whether Codex accepts the path, and so leaves the default file alone.
fn read_declared_file(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    manifest: &OpenedFile,
    node: &Node,
    name: &str,
) -> bool {
    let path: PathBuf = plugin.root.join(name).components().collect();
    let is_inside = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::CurDir | Component::Normal(_)));
    let is_accepted = is_inside && name.starts_with("./");
    let fault =
        |kind, message: String| ConfigFault::at_span(kind, &manifest.file, &node.span, message);
    if is_accepted && reader.files.exists(&path) {
        hooks_file::read(reader, &path, &HookSource::plugin(plugin), plugin.owner);
    } else if is_accepted {
        let message =
            format!("The manifest names {name}, which does not exist, so those hooks are missing.");
        let advice = "Install the plugin again, or tell its author.";
        reader
            .inventory
            .faults
            .push(fault(Kind::NotLoaded, message).with_advice(advice));
    } else if path != default_hooks_file(plugin) {
        let message = format!(
            "Codex reads only a path that starts with `./` and stays inside the plugin, so the hooks in {name} do not run."
        );
        let edit = (is_inside && reader.files.is_file(&path))
            .then(|| manifest.file.document.replace(node, format!("./{name}")));
        reader.inventory.faults.push(
            fault(Kind::InvalidEntry, message)
                .with_advice("Put ./ before it.")
                .with_edits(edit),
        );
    }
    is_accepted
}

/// Returns whether the object stands in for the default file.
fn read_inline_hooks(
    reader: &mut InventoryReader<'_>,
    plugin: &Plugin,
    manifest: &OpenedFile,
    node: &Node,
) -> bool {
    let is_own = manifest
        .file
        .document
        .path
        .parent()
        .is_some_and(|folder| folder.ends_with(CODEX_MANIFEST_FOLDER));
    let is_bare = hooks_file::is_event_map(node);
    // Claude Code wants the events bare, and with the wrapper they would replace the default file.
    if is_bare && (!is_own || reader.files.exists(&default_hooks_file(plugin))) {
        let message = "Codex reads hooks in a manifest only inside a second `hooks` object, so these do not run.";
        let fault = ConfigFault::at_span(
            Kind::NotLoaded,
            &manifest.file,
            &node.members()[0].key_span,
            message,
        );
        reader
            .inventory
            .faults
            .push(fault.with_advice("Its author should move them into hooks/hooks.json."));
        return false;
    }
    let before = reader.inventory.faults.len();
    hooks_file::read_object(reader, manifest, node);
    node.is_object()
        && (node.members().is_empty()
            || reader.inventory.faults[before..]
                .iter()
                .all(|fault| fault.kind != Kind::InvalidEntry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_active_version_is_chosen_by_name() {
        let active = |names: &[&'static str]| {
            names
                .iter()
                .copied()
                .max_by(|a, b| compare_versions(a, b))
                .unwrap()
        };
        assert_eq!(active(&["1.10.0", "1.9.0"]), "1.10.0");
        assert_eq!(active(&["2.0.0", "2.0.0-rc.1"]), "2.0.0");
        assert_eq!(active(&["1.10.0", "1.2.0.bak"]), "1.2.0.bak");
        assert_eq!(active(&["9.0.0", "local", "unknown"]), "local");
    }
}
