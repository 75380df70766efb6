//! Hooks in the frontmatter of skills and agents.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::plugin::has_manifest;
use crate::hook::{Defect, DefectKind as Kind, Holder, Loading, Origin, Owner, Plugin};
use crate::host::reader::{Reader, Reads};

/// Those of the user and of the project.
pub(super) fn read_own(reader: &mut Reader<'_>) {
    let (files, folder, project) =
        (reader.files, reader.inventory.folder.clone(), reader.inventory.project.join(".claude"));
    let is_home = files.real(&project) == files.real(&folder);
    for (origin, name, path) in find(reader, &folder) {
        let plugin = path.parent().filter(|skill| has_manifest(files, skill));
        let plugin =
            reader.inventory.plugins.iter().find(|known| Some(known.root.as_path()) == plugin).cloned();
        read_file(reader, &path, Holder { origin, name, plugin }, || {
            Owner::Machine.unless_shared(files, &folder, &path)
        });
    }
    for (origin, name, path) in find(reader, &project).into_iter().filter(|_| !is_home) {
        read_file(reader, &path, Holder { origin, name, plugin: None }, || Owner::Shared);
    }
}

pub(super) fn read_plugin(reader: &mut Reader<'_>, plugin: &Rc<Plugin>) {
    for (origin, name, path) in find(reader, &plugin.root) {
        let first = reader.inventory.hooks.len();
        let holder = Holder { origin, name: format!("{name}/{}", plugin.id), plugin: Some(plugin.clone()) };
        read_file(reader, &path, holder, || plugin.owner);
        if let Some(hook) = reader.inventory.hooks.get(first).filter(|_| origin == Origin::Agent).cloned() {
            let message = "Claude Code does not run hooks in the frontmatter of a plugin's agent.";
            let defect = Defect::within(Kind::SwitchedOff, &hook.source, &hook.handler.span, message);
            reader.inventory.defects.push(defect.advise("Its author should move them to hooks/hooks.json."));
            reader.set_loading(first, Loading::Dormant, |_| true);
        }
    }
}

fn find(reader: &Reader<'_>, folder: &Path) -> Vec<(Origin, String, PathBuf)> {
    let named = |origin: Origin, name: Option<&std::ffi::OsStr>, path| {
        (origin, format!("{}/{}", origin.as_str(), name.unwrap_or_default().to_string_lossy()), path)
    };
    let (skills, agents) =
        (reader.files.list(&folder.join("skills")), reader.files.list(&folder.join("agents")));
    let skills = skills.iter().map(|skill| named(Origin::Skill, skill.file_name(), skill.join("SKILL.md")));
    let nested = agents
        .iter()
        .filter(|path| path.extension().is_none())
        .flat_map(|path| reader.files.list(path).to_vec());
    let agents = agents
        .iter()
        .cloned()
        .chain(nested)
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    skills.chain(agents.map(|path| named(Origin::Agent, path.file_stem(), path.clone()))).collect()
}

pub(super) fn read_file(reader: &mut Reader<'_>, path: &Path, holder: Holder, owner: impl FnOnce() -> Owner) {
    let declares_hooks =
        |bytes: &[u8]| bytes.windows(7).any(|window| window == b"\nhooks:") || bytes.contains(&0);
    if !reader.files.read(path).is_ok_and(|bytes| declares_hooks(&bytes)) {
        return;
    }
    let file = reader.open(path, &holder, owner(), Reads::Utf8, "its hooks do not run");
    if let Some((file, hooks)) =
        file.as_ref().and_then(|file| Some((file, file.get("hooks")?))).filter(|(_, hooks)| hooks.is_object())
    {
        reader.events(file, hooks);
    }
}
