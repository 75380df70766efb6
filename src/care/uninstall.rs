//! `uninstall`: take out what `install` put in, and undo the repairs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::healing::{has_healer, healer_copy, healer_folder};
use super::restore::restore_locked;
use super::{Here, Restored, command, own_files};
use crate::files::Files;
use crate::hook::Inventory;
use crate::host::Host;
use crate::repair::{
    Healers, HooksFile, Journal, Refusal, Registration, Store, Stored, commit, is_ours, remove_with_folders,
};

pub struct Uninstalled {
    /// The hosts from which something was removed.
    pub hosts: Vec<&'static dyn Host>,
    pub restored: Restored,
}

/// The launcher stays, for sessions that are still open.
pub fn uninstall(here: &Here) -> anyhow::Result<Uninstalled> {
    let store = Store::lock(&here.state)?;
    let mut journal = Stored::<Journal>::read(&here.state)?;
    let (mut healers, found) = (Stored::<Healers>::read(&here.state)?, here.discover());
    for (host, _) in &found.hosts {
        let healer = healers.content.hosts.entry(host.name().as_str().into()).or_default();
        (healer.is_uninstalled, healer.path) = (true, None);
    }
    let mut notices = Vec::from_iter(healers.save(&store)?);
    let (mut hosts, mut refusals) = (Vec::new(), Vec::new());
    for (host, inventory) in &found.hosts {
        let files = Files::default();
        let mut refused = stage(&files, *host, inventory, &journal.content);
        refused.extend(commit(&store.writer, &files.changes()));
        if refused.is_empty() {
            journal.content.registrations.retain(|_, it| it.host != host.name().as_str());
            refused.extend(remove_healer(inventory));
        }
        hosts.extend((!files.changes().is_empty()).then_some(*host));
        refusals.extend(refused);
    }
    notices.extend(journal.save(&store)?);
    if !Here::open(None)?.discover().hosts.iter().any(|(_, inventory)| has_healer(inventory)) {
        refusals.extend(command::take_off_path(here, &store));
    }
    let mut restored = restore_locked(&here.afresh(), &store)?;
    restored.refusals.extend(refusals);
    restored.notices.extend(notices);
    Ok(Uninstalled { hosts, restored })
}

fn stage(files: &Files, host: &dyn Host, inventory: &Inventory, journal: &Journal) -> Vec<Refusal> {
    let lodging = host.lodging(inventory);
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us() && hook.source.holder.origin.is_settings());
    let own = own
        .filter(|hook| hook.document().path.starts_with(&inventory.folder))
        .map(|hook| &hook.document().path);
    let recorded =
        journal.registrations.iter().filter(|(_, it)| it.host == host.name().as_str()).map(|(path, _)| path);
    let in_plugin = Some(&lodging.hooks_file).filter(|_| lodging.manifest.is_some());
    let paths: BTreeSet<PathBuf> =
        own.chain(recorded).chain(in_plugin).map(|path| files.real(path)).collect();
    let attempt = |path: &PathBuf| {
        let is_ours_alone = in_plugin.is_some_and(|own| files.real(own) == *path);
        let outcome =
            unregister(files, path, journal.registrations.get(path), is_ours_alone, &inventory.folder);
        outcome.err().map(|error| Refusal { path: path.clone(), cause: format!("{error:#}") })
    };
    let refusals = paths.iter().filter(|path| files.exists(path)).filter_map(attempt).collect();
    own_files::stage_removal(files, &lodging, &inventory.folder);
    refusals
}

/// The old bytes where nobody has edited the file since, and otherwise hook by hook.
fn unregister(
    files: &Files,
    path: &Path,
    record: Option<&Registration>,
    is_ours_alone: bool,
    kept: &Path,
) -> anyhow::Result<()> {
    let mut file = HooksFile::open(files, path)?;
    let untouched = record.filter(|record| file.found.as_ref() == Some(&record.after.0));
    // A second install that followed an edit by the user has our first hooks in its `before`.
    if let Some(before) = untouched.and_then(|record| record.before.as_ref()) {
        files.stage_bytes(path, before.0.clone());
        file = HooksFile::open(files, path)?;
    }
    file.remove(&is_ours)?;
    let present = file.groups(&|_| true);
    let displaced = record.iter().flat_map(|record| &record.displaced);
    displaced.filter(|group| !present.contains(group)).try_for_each(|group| file.add(group))?;
    if file.is_blank() && (is_ours_alone || record.is_some_and(|record| record.before.is_none())) {
        files.stage_removal(path, kept);
    } else {
        files.stage_bytes(path, file.bytes());
    }
    Ok(())
}

fn remove_healer(inventory: &Inventory) -> Option<Refusal> {
    let (folder, copy) = (healer_folder(inventory), healer_copy(inventory));
    let paths = [
        copy.with_added_extension("old"),
        copy,
        folder.join(".gitignore"),
        folder.join(hookwright_run::state::POINTER),
    ];
    let is_ours = paths[3].exists();
    paths.into_iter().filter(|_| is_ours).find_map(|path| {
        let cause = remove_with_folders(&path, &inventory.folder).err()?.to_string();
        Some(Refusal { path, cause })
    })
}
