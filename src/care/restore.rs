//! `restore`: undo every repair.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Here;
use super::healing::has_healer;
use crate::host::{Host, Site};
use crate::repair::{Journal, Refusal, Store, Stored, Undone, commit, undo_file, unwrap_entries};

#[derive(Default)]
pub struct Restored {
    pub files: BTreeMap<PathBuf, Undone>,
    pub refusals: Vec<Refusal>,
    /// The hosts on this machine.
    pub hosts: Vec<&'static dyn Host>,
    /// The others, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    pub notices: Vec<String>,
    /// Whether self-healing is installed, and will make the repairs again.
    pub will_heal: bool,
}

/// The launcher stays, for sessions that are still open.
pub fn restore(here: &Here) -> anyhow::Result<Restored> {
    let journal = Stored::<Journal>::read(&here.state)?.content;
    let restored = stage(here, &journal);
    let mut hosts = journal.files.values().map(|history| &history.host).chain(journal.choices.keys());
    if restored.files.is_empty() && !hosts.any(|host| here.covers(host)) {
        return Ok(restored);
    }
    restore_locked(&here.afresh(), &Store::lock(&here.state)?)
}

pub(super) fn restore_locked(here: &Here, store: &Store) -> anyhow::Result<Restored> {
    let mut journal = Stored::<Journal>::read(&here.state)?;
    let mut restored = stage(here, &journal.content);
    restored.refusals = commit(&store.writer, &here.files.changes());
    let is_refused = |path: &PathBuf| restored.refusals.iter().any(|refusal| refusal.path == *path);
    restored.files.retain(|path, _| !is_refused(path));
    // A file that cannot be read now keeps its record, so that a later run can still undo it.
    let is_pending = |path: &PathBuf| is_refused(path) || here.files.read(path).is_err();
    journal.content.files.retain(|path, history| !here.covers(&history.host) || is_pending(path));
    journal.content.forget_deleted();
    let dropped = journal.content.choices.extract_if(.., |host, _| here.covers(host));
    let enabled = dropped.flat_map(|(_, choices)| choices.disabled);
    restored.notices.extend(enabled.map(|id| format!("{id} is no longer disabled.")));
    restored.notices.extend(journal.save(store)?);
    Ok(restored)
}

fn stage(here: &Here, journal: &Journal) -> Restored {
    let mut restored = Restored::default();
    for (path, history) in journal.files.iter().filter(|(_, history)| here.covers(&history.host)) {
        restored.files.insert(path.clone(), undo_file(&here.files, path, history));
    }
    let found = here.discover();
    for (host, inventory) in &found.hosts {
        let site = Site { host: *host, inventory, machine: &here.machine(inventory), files: &here.files };
        restored.files.extend(
            unwrap_entries(site).into_iter().map(|path| (here.files.real(path), Undone::AroundEdits)),
        );
        restored.hosts.push(*host);
        restored.will_heal |= has_healer(inventory);
    }
    restored.files.retain(|_, undone| *undone != Undone::Needless);
    Restored { absent: found.absent, ..restored }
}
