//! Installed extensions: from which folder each runs, whether it is enabled here, and its hooks.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, LoadState, Owner, Plugin};

pub(super) const MANIFEST: &str = "gemini-extension.json";
const CONSEQUENCE: &str = "Gemini CLI runs none of this extension's hooks";

pub(super) fn read_installed(reader: &mut InventoryReader<'_>) {
    let files = reader.files;
    let own = reader.inventory.config_dir.clone();
    let folder = own.join("extensions");
    let project = reader.inventory.start_dir.clone();
    let read_json = |path: PathBuf| files.document(&path).ok();
    let enablement = read_json(folder.join("extension-enablement.json"));
    for installed in files
        .list(&folder)
        .iter()
        .filter(|path| files.is_folder(path))
    {
        let record = read_json(installed.join(".gemini-extension-install.json"));
        let record = record.as_ref().and_then(|file| file.root.as_ref());
        let (root, owner) = match record
            .filter(|r| r.get_str("type") == Some("link"))
            .and_then(|r| r.get_str("source"))
        {
            Some(source) => (installed.join(source), Owner::Shared),
            // A copy that Gemini CLI made keeps its source's `.git`, and is this machine's all the same.
            None if record.is_some() && files.exists(&installed.join(".git")) => (
                installed.clone(),
                Owner::Machine.unless_shared(files, &own, installed),
            ),
            None => (
                installed.clone(),
                Owner::Machine.unless_shared(files, &own, &installed.join(MANIFEST)),
            ),
        };
        let named = read_json(root.join(MANIFEST))
            .and_then(|file| Some(file.get("name")?.as_str()?.to_owned()));
        let id = named.unwrap_or_else(|| {
            installed
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        });
        let rules = enablement
            .as_ref()
            .and_then(|file| file.get(&id)?.get("overrides")?.as_strings());
        let enabled = Some(is_enabled(
            &rules.unwrap_or_default(),
            &project.to_string_lossy(),
        ));
        let plugin = Rc::new(Plugin {
            id,
            data_dir: installed.clone(),
            root,
            owner,
            enabled,
        });
        if files.is_folder(&plugin.root) {
            read(reader, &plugin);
        } else {
            let message = format!(
                "The folder that this extension links to, {}, is gone, so {CONSEQUENCE}.",
                plugin.root.display()
            );
            let fault = ConfigFault::at_location(
                Kind::NotLoaded,
                &HookSource::plugin(&plugin),
                Location::file(installed),
                message,
            );
            reader.inventory.faults.push(
                fault.with_advice("Link it again with `gemini extensions link`, or uninstall it."),
            );
        }
    }
}

/// Each rule names a folder, with `*` for all below it and `!` to disable. The last that fits decides.
fn is_enabled(rules: &[String], project: &str) -> bool {
    let project = format!("/{}/", project.replace('\\', "/").trim_matches('/'));
    let fits = |rule: &&String| {
        let folder = rule.trim_start_matches('!');
        folder
            .strip_suffix('*')
            .map_or(folder == project, |above| project.starts_with(above))
    };
    rules
        .iter()
        .rfind(fits)
        .is_none_or(|rule| !rule.starts_with('!'))
}

pub(super) fn read(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>) {
    reader.inventory.plugins.push(plugin.clone());
    let hook_source = HookSource::plugin(plugin);
    let first = reader.inventory.hooks.len();
    let path = plugin.root.join(MANIFEST);
    let manifest = reader.open(
        &path,
        &hook_source,
        plugin.owner,
        AcceptedEncoding::PlainUtf8,
        CONSEQUENCE,
    );
    read_hooks_file(
        reader,
        plugin,
        &plugin.root.join("hooks").join("hooks.json"),
    );
    if let Some((file, node)) = manifest
        .as_ref()
        .and_then(|file| Some((file, file.get("hooks")?)))
        && reader.inventory.hooks.len() == first
    {
        let message = "Gemini CLI does not read `hooks` in a manifest, so those hooks do not run.";
        let fault = ConfigFault::at_span(Kind::NotLoaded, &file.file, &node.span, message);
        reader
            .inventory
            .faults
            .push(fault.with_advice("Its author should move them into hooks/hooks.json."));
    }
    let is_whole = |file: &OpenedFile| {
        ["name", "version"]
            .iter()
            .all(|key| file.get(key).is_some())
    };
    let is_rejected = manifest.as_ref().is_some_and(|file| file.is_rejected);
    let is_refused = !is_rejected && !manifest.as_ref().is_some_and(is_whole);
    if is_refused && reader.inventory.hooks.len() > first {
        let message = format!(
            "An extension needs a {MANIFEST} with a `name` and a `version`, so {CONSEQUENCE}."
        );
        let fault = ConfigFault::at_location(
            Kind::NotLoaded,
            &hook_source,
            Location::file(&path),
            message,
        );
        reader
            .inventory
            .faults
            .push(fault.with_advice("Install the extension again, or tell its author."));
    }
    reader.set_load_state(first, LoadState::Rejected, |_| is_rejected || is_refused);
}

pub(super) fn read_hooks_file(reader: &mut InventoryReader<'_>, plugin: &Rc<Plugin>, path: &Path) {
    let Some(file) = reader.open(
        path,
        &HookSource::plugin(plugin),
        plugin.owner,
        AcceptedEncoding::PlainUtf8,
        CONSEQUENCE,
    ) else {
        return;
    };
    reader.read_hooks_object(file, HostName::Gemini.spec().events, CONSEQUENCE);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rule_that_fits_decides() {
        let rules = ["!/home/jo/*", "/home/jo/work/", "!/C:/p/*"].map(String::from);
        let enabled = [
            "/home/jo",
            "/home/jo/work",
            "/home/jo/work/a",
            "/home/joe",
            r"C:\p\q",
        ];
        assert_eq!(
            enabled.map(|project| is_enabled(&rules, project)),
            [false, true, false, true, false]
        );
    }
}
