//! `restore`: undo every repair, and name what cannot be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_core::fs::MAX_FILE_BYTES;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Inventory, SourceKind};
use hookwright_core::repair::{
    ConfigFolder, FileHistory, FolderRecord, JournalFile, LockedState, UndoOutcome, WriteError,
    is_handwritten, undo_file, unwrap_entries, was_wrapped_by_repair,
};

use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::context::DiscoveredHosts;
use crate::commands::local_hooks::folder_record::{has_unreadable_settings, load_folder_record};
use crate::commands::local_hooks::healing_status::has_heal_hook;

#[derive(Default)]
pub struct RestoreResult {
    /// The files in which nothing of a repair is left.
    pub files: BTreeMap<PathBuf, UndoOutcome>,
    /// The files in which some or all of one is left, and why. They keep their records.
    pub not_restored: BTreeMap<PathBuf, String>,
    pub refusals: Vec<WriteError>,
    /// The hosts on this machine.
    pub hosts: Vec<&'static dyn Host>,
    /// The others, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    pub notices: Vec<String>,
    /// Whether self-healing is installed, and will make the repairs again.
    pub will_heal: bool,
    /// Whether some record or hook still depends on the state folder.
    pub needs_state_folder: bool,
}

/// The undoing, staged.
#[derive(Default)]
struct RestorePlan {
    restored: RestoreResult,
    /// The files whose records it has dealt with.
    handled_files: Vec<PathBuf>,
    /// With the hooks as the journal's records leave them.
    folders: Vec<(FolderRecord, Inventory)>,
}

/// The launcher stays, for sessions that are still open.
pub fn restore(here: &LocalContext) -> anyhow::Result<RestoreResult> {
    let mut journal = JournalFile::read(&here.state, &here.places)?;
    let hosts = journal.files.values().map(|history| &history.host);
    if !hosts
        .chain(journal.folders.iter().map(|record| &record.folder.host))
        .any(|host| here.includes_host(host))
    {
        let restored = plan_restore(here, &mut journal).restored;
        if here.files.changes().is_empty() {
            return Ok(restored);
        }
    }
    restore_locked(here, &LockedState::lock(&here.state)?)
}

/// There is room in memory for only so many large files, so after a pass that has restored some, another follows.
pub fn restore_locked(here: &LocalContext, store: &LockedState) -> anyhow::Result<RestoreResult> {
    let size = |path: &PathBuf| path.metadata().map_or(0, |found| found.len());
    let mut restored = restore_once(&here.with_fresh_files(), store)?;
    let mut written: u64 = restored.files.keys().map(size).sum();
    while written > MAX_FILE_BYTES {
        let mut later = restore_once(&here.with_fresh_files(), store)?;
        later
            .files
            .retain(|path, _| !restored.files.contains_key(path));
        written = later.files.keys().map(size).sum();
        later.files.append(&mut restored.files);
        restored
            .notices
            .retain(|notice| !later.notices.contains(notice));
        later.notices.append(&mut restored.notices);
        restored = later;
    }
    Ok(restored)
}

fn restore_once(here: &LocalContext, store: &LockedState) -> anyhow::Result<RestoreResult> {
    let mut journal = here.open_journal(store)?;
    let RestorePlan {
        mut restored,
        handled_files: recorded,
        folders,
    } = plan_restore(here, &mut journal);
    restored.notices.extend(plugin_update_notices(&journal));
    restored.refusals = journal.commit(store, &here.files.changes());
    let refused = restored.refusals.iter().map(|refusal| &refusal.path);
    let pending: BTreeSet<_> = refused
        .chain(restored.not_restored.keys())
        .map(|it| here.files.real_path(it))
        .collect();
    let is_pending = |path: &Path| pending.contains(&here.files.real_path(path));
    restored.files.retain(|path, _| !is_pending(path));
    for path in recorded.iter().filter(|path| !is_pending(path)) {
        journal.files.remove(path);
    }
    for (path, why) in &mut restored.not_restored {
        let first = journal
            .files
            .get_mut(path)
            .and_then(|it| it.changes.iter_mut().find_map(|it| it.bytes.as_mut()));
        if let Some(copy) = first
            .and_then(|bytes| bytes.before.store_externally(store).ok())
            .filter(|it| it.exists())
        {
            *why += &format!(". The original is kept as {}", copy.display());
        }
    }
    for (mut record, inventory) in folders {
        let is_unfinished = |id: &String| match inventory.hooks.iter().find(|hook| hook.id == *id) {
            Some(hook) => is_pending(&hook.document().path),
            None => !pending.is_empty(),
        };
        let enabled = record.choices.reset(is_unfinished);
        restored.notices.extend(
            enabled
                .iter()
                .map(|id| format!("{id} is no longer disabled.")),
        );
        if pending.is_empty() && !has_unreadable_settings(&inventory) {
            record.wrapped = Some(BTreeSet::new());
        } else {
            record.wrapped = journal
                .folder_record(&record.folder)
                .and_then(|known| known.wrapped.clone());
        }
        journal.set_folder_record(record);
    }
    restored.needs_state_folder |=
        !pending.is_empty() || !journal.files.is_empty() || !journal.registrations.is_empty();
    restored.notices.extend(journal.save(store)?);
    Ok(restored)
}

pub fn plugin_update_notices(journal: &JournalFile) -> impl Iterator<Item = String> {
    let notice = |path: &PathBuf| {
        format!(
            "{} came with an update of its plugin, and stays.",
            path.display()
        )
    };
    journal
        .replaced
        .iter()
        .filter(|path| path.exists())
        .map(notice)
}

fn plan_restore(here: &LocalContext, journal: &mut JournalFile) -> RestorePlan {
    let mut plan = RestorePlan::default();
    let found = here.discover();
    follow_moved_project(here, &found, journal);
    let mut elsewhere = BTreeSet::new();
    for (path, history) in journal
        .files
        .iter()
        .filter(|(_, history)| here.includes_host(&history.host))
    {
        if !belongs_to_current_config(here, &found, path, history) {
            elsewhere.extend(&history.folder);
            continue;
        }
        let is_removal = history
            .changes
            .iter()
            .any(|record| record.removed_below.is_some());
        if !is_removal
            && path
                .parent()
                .is_some_and(|folder| folder.try_exists().is_ok_and(|is_there| !is_there))
        {
            let notice = format!(
                "{} was repaired, and its folder is gone. Its record is kept.",
                path.display()
            );
            plan.restored.notices.push(notice);
            continue;
        }
        let (undone, obstacle) = undo_file(&here.files, &here.state, path, history);
        plan.restored.files.insert(path.clone(), undone);
        plan.restored
            .not_restored
            .extend(obstacle.map(|why| (path.clone(), why)));
        plan.handled_files.push(path.clone());
    }
    plan.restored
        .notices
        .extend(elsewhere.into_iter().map(|folder| {
            format!(
                "The repairs for {} stay. To undo them, run this with that config folder in use.",
                folder.display()
            )
        }));
    let found = here.discover();
    for (host, mut inventory) in found.hosts {
        journal.ids.apply(&mut inventory);
        let site = HostContext {
            host,
            inventory: &inventory,
            target: &here.target_for(&inventory),
            files: &here.files,
        };
        let record = load_folder_record(here, journal, site);
        unwrap_remaining_entries(site, &record, &mut plan.restored);
        plan.restored.hosts.push(host);
        plan.restored.will_heal |= has_heal_hook(&inventory);
        plan.folders.push((record, inventory));
    }
    plan.restored
        .files
        .retain(|_, undone| *undone != UndoOutcome::NothingToUndo);
    plan.restored.absent = found.absent;
    plan
}

/// Whether the file was repaired for a config folder of this run's, or is one that such a folder shares with another.
fn belongs_to_current_config(
    here: &LocalContext,
    found: &DiscoveredHosts,
    path: &Path,
    history: &FileHistory,
) -> bool {
    let serves = |inventory: &Inventory| {
        let folder = ConfigFolder::from_inventory(inventory, &here.files);
        folder.owns(&history.host, history.folder.as_deref())
            || inventory
                .plugins
                .iter()
                .any(|plugin| here.files.resolves_into(path, &plugin.root))
            || local_settings(here, inventory).any(|local| local == path)
    };
    let mut own = found
        .hosts
        .iter()
        .filter(|(host, _)| host.name().as_str() == history.host);
    history.folder.is_none() || own.any(|(_, inventory)| serves(inventory))
}

fn local_settings(here: &LocalContext, inventory: &Inventory) -> impl Iterator<Item = PathBuf> {
    let local = inventory
        .hooks
        .iter()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::Local);
    local.map(|hook| here.files.real_path(&hook.document().path))
}

/// This project's settings may be the ones that were repaired under another name.
fn follow_moved_project(here: &LocalContext, found: &DiscoveredHosts, journal: &mut JournalFile) {
    let files: BTreeSet<_> = found
        .hosts
        .iter()
        .flat_map(|(_, it)| local_settings(here, it))
        .collect();
    for new in files {
        let is_it = |(old, history): &(&PathBuf, &FileHistory)| {
            old.file_name() == new.file_name() && !old.exists() && history.last_record_matches(&new)
        };
        if !journal.files.contains_key(&new)
            && let Some(old) = journal.files.iter().find(is_it).map(|(old, _)| old.clone())
        {
            journal.rewrite_path_prefix(&old, &new);
        }
    }
}

/// For the launcher entries that the journal's records have not taken out.
fn unwrap_remaining_entries(
    site: HostContext,
    record: &FolderRecord,
    restored: &mut RestoreResult,
) {
    let wrapped = record.wrapped.as_ref();
    let (changed, left) = unwrap_entries(site, wrapped);
    restored.files.extend(
        changed
            .into_iter()
            .map(|path| (site.files.real_path(path), UndoOutcome::KeptLaterEdits)),
    );
    for WriteError { path, cause } in left {
        restored.not_restored.entry(path).or_insert(cause);
    }
    let launcher = site.target.launcher_path();
    for hook in &site.inventory.hooks {
        let names_it = hook
            .wrapper()
            .is_some_and(|it| Some(Path::new(&it.launcher)) == launcher.as_deref());
        if names_it
            && (!was_wrapped_by_repair(site, hook) || is_handwritten(site.inventory, wrapped, hook))
        {
            restored.needs_state_folder = true;
            restored.notices.push(format!(
                "{} in {} still starts through hookwright's launcher: no repair wrote that entry.",
                hook.id,
                hook.document().path.display()
            ));
        }
    }
}
