//! `restore`: undo every repair, and name what cannot be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_core::fs::MAX_FILE_BYTES;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Inventory, SourceKind};
use hookwright_core::repair::{
    ConfigFolder, FileHistory, FolderRecord, JournalFile, LockedState, UndoOutcome, WriteError,
    is_handwritten, remove_intercepts, undo_file, unwrap_entries, was_wrapped_by_repair,
};

use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::context::DiscoveredHosts;
use crate::commands::local_hooks::folder_record::{has_unreadable_settings, load_folder_record};
use crate::commands::local_hooks::healing_status::has_heal_hook;
use crate::commands::port::undo::{has_ports, undo_ports};
use crate::commands::trace::entries::EntryChanges;
use crate::commands::trace::switching;

#[derive(Default)]
pub struct RestoreResult {
    /// The files in which nothing of a repair is left.
    pub files: BTreeMap<PathBuf, UndoOutcome>,
    /// The files in which some or all of one is left, and why. They keep their records.
    pub not_restored: BTreeMap<PathBuf, String>,
    pub write_errors: Vec<WriteError>,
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

/// A restore that is staged and not yet written.
#[derive(Default)]
struct RestorePlan {
    restored: RestoreResult,
    /// The files whose records it has dealt with.
    handled_files: Vec<PathBuf>,
    /// Each config folder's record, and its hooks as they are once the journal's records are undone.
    folders: Vec<(FolderRecord, Inventory)>,
}

/// Undoes every repair. The launcher stays, for sessions that are still open.
pub fn restore(local: &LocalContext) -> anyhow::Result<RestoreResult> {
    let mut journal = JournalFile::read(&local.state, &local.roots)?;
    let hosts = journal.files.values().map(|history| &history.host);
    if !hosts
        .chain(journal.folders.iter().map(|record| &record.folder.host))
        .any(|host| local.includes_host(host))
        && !has_ports(local)
        && !switching::is_in_use(local)
    {
        let restored = plan_restore(local, &mut journal).restored;
        if local.files.changes().is_empty() {
            return Ok(restored);
        }
    }
    restore_locked(local, &LockedState::lock(&local.state)?)
}

/// There is room in memory for only so many large files, so after a pass that has restored some, another follows.
pub fn restore_locked(local: &LocalContext, locked: &LockedState) -> anyhow::Result<RestoreResult> {
    let size = |path: &PathBuf| path.metadata().map_or(0, |found| found.len());
    let mut tracing = EntryChanges::default();
    if switching::is_in_use(local) {
        tracing = switching::switch_off_locked(local, locked)?.entries;
    }
    // Ported entries go next, since the undoing of a repair would leave them be.
    let ports = undo_ports(local, locked)?;
    let mut restored = restore_once(&local.with_fresh_files(), locked)?;
    let mut written: u64 = restored.files.keys().map(size).sum();
    while written > MAX_FILE_BYTES {
        let mut later = restore_once(&local.with_fresh_files(), locked)?;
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
    for (path, outcome) in ports.files {
        let known = restored.files.entry(path).or_insert(outcome);
        *known = outcome.max(*known);
    }
    for path in tracing.files.into_keys() {
        restored.files.entry(path).or_insert(UndoOutcome::Exact);
    }
    for path in tracing.left_traced {
        restored.files.remove(&path);
        let reason = "it is still traced. Run this again where its hooks are loaded";
        restored.not_restored.insert(path, reason.into());
        restored.needs_state_folder = true;
    }
    restored.write_errors.extend(tracing.write_errors);
    restored.notices.extend(tracing.notices);
    restored.not_restored.extend(ports.not_restored);
    restored.write_errors.extend(ports.write_errors);
    restored.notices.extend(ports.notices);
    restored.needs_state_folder |= ports.are_some_left;
    Ok(restored)
}

fn restore_once(local: &LocalContext, locked: &LockedState) -> anyhow::Result<RestoreResult> {
    let mut journal = local.open_journal(locked)?;
    let RestorePlan {
        mut restored,
        handled_files,
        folders,
    } = plan_restore(local, &mut journal);
    restored.notices.extend(plugin_update_notices(&journal));
    restored.write_errors = journal.commit(locked, &local.files.changes());
    let refused = restored
        .write_errors
        .iter()
        .map(|write_error| &write_error.path);
    let pending: BTreeSet<_> = refused
        .chain(restored.not_restored.keys())
        .map(|path| local.files.real_path(path))
        .collect();
    let is_pending = |path: &Path| pending.contains(&local.files.real_path(path));
    restored.files.retain(|path, _| !is_pending(path));
    for path in handled_files.iter().filter(|path| !is_pending(path)) {
        journal.files.remove(path);
    }
    for (path, reason) in &mut restored.not_restored {
        let first = journal.files.get_mut(path).and_then(|history| {
            history
                .changes
                .iter_mut()
                .find_map(|record| record.bytes.as_mut())
        });
        if let Some(copy) = first
            .and_then(|bytes| bytes.before.store_externally(locked).ok())
            .filter(|copy| copy.exists())
        {
            *reason += &format!(". The original is kept as {}", copy.display());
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
    restored.notices.extend(journal.save(locked)?);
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

fn plan_restore(local: &LocalContext, journal: &mut JournalFile) -> RestorePlan {
    let mut plan = RestorePlan::default();
    let found = local.discover();
    follow_moved_project(local, &found, journal);
    let mut elsewhere = BTreeSet::new();
    for (path, history) in journal
        .files
        .iter()
        .filter(|(_, history)| local.includes_host(&history.host))
    {
        if !belongs_to_current_config(local, &found, path, history) {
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
                .is_some_and(|folder| folder.try_exists().is_ok_and(|exists| !exists))
        {
            let notice = format!(
                "{} was repaired, and its folder is gone. Its record is kept.",
                path.display()
            );
            plan.restored.notices.push(notice);
            continue;
        }
        let (outcome, obstacle) = undo_file(&local.files, &local.state, path, history);
        plan.restored.files.insert(path.clone(), outcome);
        if let Some(error) = obstacle {
            plan.restored
                .not_restored
                .insert(path.clone(), error.to_string());
        }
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
    for (host, inventory) in &local.discover().hosts {
        let context = HostContext {
            host: *host,
            inventory,
            target: &local.target_for(inventory),
            files: &local.files,
        };
        match remove_intercepts(context) {
            Ok(changed) => {
                let outcomes = changed
                    .into_iter()
                    .map(|path| (path, UndoOutcome::KeptLaterEdits));
                plan.restored.files.extend(outcomes);
            }
            Err(reason) => {
                let folder = local.state.dir().to_owned();
                plan.restored.not_restored.insert(folder, reason);
            }
        }
    }
    let found = local.discover();
    for (host, mut inventory) in found.hosts {
        journal.ids.apply(&mut inventory);
        let context = HostContext {
            host,
            inventory: &inventory,
            target: &local.target_for(&inventory),
            files: &local.files,
        };
        let record = load_folder_record(local, journal, context);
        unwrap_remaining_entries(context, &record, &mut plan.restored);
        plan.restored.hosts.push(host);
        plan.restored.will_heal |= has_heal_hook(&inventory);
        plan.folders.push((record, inventory));
    }
    plan.restored
        .files
        .retain(|_, outcome| *outcome != UndoOutcome::NothingToUndo);
    plan.restored.absent = found.absent;
    plan
}

/// Whether the file was repaired for a config folder of this run's, or is one that such a folder shares with another.
fn belongs_to_current_config(
    local: &LocalContext,
    found: &DiscoveredHosts,
    path: &Path,
    history: &FileHistory,
) -> bool {
    let uses_file = |inventory: &Inventory| {
        let folder = ConfigFolder::from_inventory(inventory, &local.files);
        folder.owns(&history.host, history.folder.as_deref())
            || inventory
                .plugins
                .iter()
                .any(|plugin| local.files.resolves_into(path, &plugin.root))
            || local_settings(local, inventory).any(|settings| settings == path)
    };
    let mut own = found
        .hosts
        .iter()
        .filter(|(host, _)| host.name().as_str() == history.host);
    history.folder.is_none() || own.any(|(_, inventory)| uses_file(inventory))
}

fn local_settings(local: &LocalContext, inventory: &Inventory) -> impl Iterator<Item = PathBuf> {
    let hooks = inventory
        .hooks
        .iter()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::Local);
    hooks.map(|hook| local.files.real_path(&hook.document().path))
}

/// Points the journal at this project's settings if they were repaired before the project was moved.
fn follow_moved_project(local: &LocalContext, found: &DiscoveredHosts, journal: &mut JournalFile) {
    let files: BTreeSet<_> = found
        .hosts
        .iter()
        .flat_map(|(_, inventory)| local_settings(local, inventory))
        .collect();
    for new in files {
        let is_same_file = |(old, history): &(&PathBuf, &FileHistory)| {
            old.file_name() == new.file_name() && !old.exists() && history.last_record_matches(&new)
        };
        if !journal.files.contains_key(&new)
            && let Some(old) = journal
                .files
                .iter()
                .find(is_same_file)
                .map(|(old, _)| old.clone())
        {
            journal.rewrite_path_prefix(&old, &new);
        }
    }
}

/// Unwraps the hooks that are still wrapped once the journal's records are undone.
fn unwrap_remaining_entries(
    context: HostContext,
    record: &FolderRecord,
    restored: &mut RestoreResult,
) {
    let wrapped = record.wrapped.as_ref();
    let (changed, left) = unwrap_entries(context, wrapped);
    restored.files.extend(
        changed
            .into_iter()
            .map(|path| (context.files.real_path(path), UndoOutcome::KeptLaterEdits)),
    );
    for (path, error) in left {
        restored
            .not_restored
            .entry(path)
            .or_insert_with(|| error.to_string());
    }
    let launcher = context.target.launcher_path();
    for hook in &context.inventory.hooks {
        let names_launcher = hook
            .wrapper()
            .is_some_and(|wrapper| Some(Path::new(&wrapper.launcher)) == launcher.as_deref());
        if names_launcher
            && (!was_wrapped_by_repair(context, hook)
                || is_handwritten(context.inventory, wrapped, hook))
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
