//! Installed plugins: which copy in the cache runs, and which hooks its manifest names.

use std::cmp::Ordering;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use semver::Version;

use super::config::Config;
use super::hooks_file;
use crate::document::{Document, Node, Place};
use crate::files::Files;
use crate::hook::{Defect, DefectKind as Kind, Holder, Loading, Owner, Plugin};
use crate::host::reader::{Opened, Reader, Reads};

const OWN_FOLDER: &str = ".codex-plugin";
/// The first that holds a `plugin.json` wins.
const MANIFEST_FOLDERS: [&str; 3] = [OWN_FOLDER, ".claude-plugin", ".cursor-plugin"];
const LOSS: &str = "Codex runs none of this plugin's hooks";

pub(super) fn read_installed(reader: &mut Reader<'_>, config: &Config) {
    let plugins = reader.inventory.folder.join("plugins");
    for (id, &is_enabled) in &config.plugins {
        let Some((name, market)) = id
            .rsplit_once('@')
            .filter(|_| !id.contains(['/', '\\']) && !id.contains(".."))
        else {
            continue;
        };
        let cache = plugins.join("cache").join(market).join(name);
        let versions = reader.files.list(&cache);
        let versions: Vec<_> = versions
            .iter()
            .filter(|path| is_version(reader.files, path))
            .collect();
        let active = versions
            .iter()
            .copied()
            .max_by(|one, other| rank(&name_of(one), &name_of(other)));
        let plugin = Rc::new(Plugin {
            id: id.clone(),
            root: active.unwrap_or(&cache).clone(),
            data: plugins.join("data").join(format!("{name}-{market}")),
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
            reader
                .inventory
                .defects
                .extend(stray_copy(reader.files, &plugin).filter(|_| versions.len() > 1));
        } else if had_hooks() {
            let message = format!(
                "The folder of this plugin, {}, is gone, so none of its hooks runs.",
                cache.display()
            );
            let defect = Defect::at(
                Kind::Unread,
                &Holder::plugin(&plugin),
                Place::file(&cache),
                message,
            );
            reader
                .inventory
                .defects
                .push(defect.advise(format!("Install it again: codex plugin add {id}")));
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_version(files: &Files, path: &Path) -> bool {
    files.is_folder(path)
        && name_of(path)
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// `local` first, then as semantic versions if both are, else as text. So `1.2.0.bak` beats `1.10.0`.
fn rank(one: &str, other: &str) -> Ordering {
    (one == "local").cmp(&(other == "local")).then_with(|| {
        match (Version::parse(one), Version::parse(other)) {
            (Ok(one), Ok(other)) => one.cmp(&other),
            _ => one.cmp(other),
        }
    })
}

/// Notices that the folder which runs is not named after the version in it, as a backup is not.
fn stray_copy(files: &Files, plugin: &Rc<Plugin>) -> Option<Defect> {
    let manifest = Document::read(files, &manifest_path(files, &plugin.root)?).ok()?;
    let (name, version) = (name_of(&plugin.root), manifest.get("version")?.as_str()?);
    let message = format!(
        "Codex runs this plugin from `{name}`, which looks like a stray copy, and ignores the others."
    );
    let defect = Defect::at(
        Kind::SwitchedOff,
        &Holder::plugin(plugin),
        Place::file(&plugin.root),
        message,
    );
    (name != version && name != "local")
        .then(|| defect.advise("Move that folder out of Codex's cache."))
}

fn manifest_path(files: &Files, root: &Path) -> Option<PathBuf> {
    MANIFEST_FOLDERS
        .iter()
        .map(|folder| root.join(folder).join("plugin.json"))
        .find(|path| files.exists(path))
}

fn default_file(plugin: &Plugin) -> PathBuf {
    plugin.root.join("hooks").join("hooks.json")
}

pub(super) fn read(reader: &mut Reader<'_>, plugin: &Rc<Plugin>) {
    reader.inventory.plugins.push(plugin.clone());
    let (holder, first) = (Holder::plugin(plugin), reader.inventory.hooks.len());
    let path = manifest_path(reader.files, &plugin.root);
    let manifest =
        path.and_then(|path| reader.open(&path, &holder, plugin.owner, Reads::PlainUtf8, LOSS));
    let mut replaces_default = false;
    if let Some(defect) = manifest.as_ref().and_then(mixed_list) {
        return reader.inventory.defects.push(defect);
    }
    if let Some(manifest) = &manifest {
        for declared in manifest.get("hooks").map_or(&[][..], Node::one_or_many) {
            replaces_default |= match declared.as_str() {
                Some(name) => named_file(reader, plugin, manifest, declared, name),
                None => inline(reader, plugin, manifest, declared),
            };
        }
    }
    if !replaces_default {
        hooks_file::read(reader, &default_file(plugin), &holder, plugin.owner);
    }
    if manifest.is_none() && reader.inventory.hooks.len() > first {
        let message = format!("This plugin has no {OWN_FOLDER}/plugin.json, so {LOSS}.");
        let defect = Defect::at(
            Kind::Unread,
            &holder,
            Place::file(&default_file(plugin)),
            message,
        );
        reader
            .inventory
            .defects
            .push(defect.advise("Install the plugin again, or tell its author."));
    }
    reader.set_loading(first, Loading::Lost, |_| {
        manifest.as_ref().is_none_or(|manifest| manifest.is_lost)
    });
}

fn mixed_list(manifest: &Opened) -> Option<Defect> {
    let list = manifest.get("hooks")?;
    let paths = list
        .items()
        .iter()
        .filter(|item| item.as_str().is_some())
        .count();
    let message = "This list mixes paths and objects. Codex takes one kind or the other, so none of these hooks runs.";
    let defect = Defect::within(Kind::InvalidEntry, &manifest.source, &list.span, message);
    (paths > 0 && paths < list.items().len())
        .then(|| defect.advise("Its author should move the objects into files."))
}

/// Returns whether Codex accepts the path, and so leaves the default file alone.
fn named_file(
    reader: &mut Reader<'_>,
    plugin: &Rc<Plugin>,
    manifest: &Opened,
    node: &Node,
    name: &str,
) -> bool {
    let path: PathBuf = plugin.root.join(name).components().collect();
    let is_inside = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::CurDir | Component::Normal(_)));
    let is_accepted = is_inside && name.starts_with("./");
    let defect =
        |kind, message: String| Defect::within(kind, &manifest.source, &node.span, message);
    if is_accepted && reader.files.exists(&path) {
        hooks_file::read(reader, &path, &Holder::plugin(plugin), plugin.owner);
    } else if is_accepted {
        let message =
            format!("The manifest names {name}, which does not exist, so those hooks are missing.");
        let advice = "Install the plugin again, or tell its author.";
        reader
            .inventory
            .defects
            .push(defect(Kind::Unread, message).advise(advice));
    } else if path != default_file(plugin) {
        let message = format!(
            "Codex reads only a path that starts with `./` and stays inside the plugin, so the hooks in {name} do not run."
        );
        let mend = (is_inside && reader.files.is_file(&path))
            .then(|| manifest.source.document.replace(node, format!("./{name}")));
        reader.inventory.defects.push(
            defect(Kind::InvalidEntry, message)
                .advise("Put ./ before it.")
                .mend(mend),
        );
    }
    is_accepted
}

/// Returns whether the object stands in for the default file.
fn inline(reader: &mut Reader<'_>, plugin: &Plugin, manifest: &Opened, node: &Node) -> bool {
    let is_own = manifest
        .source
        .document
        .path
        .parent()
        .is_some_and(|folder| folder.ends_with(OWN_FOLDER));
    let is_bare = hooks_file::is_event_map(node);
    // Claude Code wants the events bare, and with the wrapper they would replace the default file.
    if is_bare && (!is_own || reader.files.exists(&default_file(plugin))) {
        let message = "Codex reads hooks in a manifest only inside a second `hooks` object, so these do not run.";
        let defect = Defect::within(
            Kind::Unread,
            &manifest.source,
            &node.members()[0].key_span,
            message,
        );
        reader
            .inventory
            .defects
            .push(defect.advise("Its author should move them into hooks/hooks.json."));
        return false;
    }
    let before = reader.inventory.defects.len();
    hooks_file::read_object(reader, manifest, node);
    node.is_object()
        && (node.members().is_empty()
            || reader.inventory.defects[before..]
                .iter()
                .all(|defect| defect.kind != Kind::InvalidEntry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_active_version_is_chosen_by_name() {
        let active =
            |names: &[&'static str]| names.iter().copied().max_by(|a, b| rank(a, b)).unwrap();
        assert_eq!(active(&["1.10.0", "1.9.0"]), "1.10.0");
        assert_eq!(active(&["2.0.0", "2.0.0-rc.1"]), "2.0.0");
        assert_eq!(active(&["1.10.0", "1.2.0.bak"]), "1.2.0.bak");
        assert_eq!(active(&["9.0.0", "local", "unknown"]), "local");
    }
}
