//! The runs that the launcher has recorded, each with the hook that it is of.

use hookwright_core::model::Inventory;
use hookwright_core::repair::{JournalFile, KnownHook, StateFile, TraceJournal};

use super::context::LocalContext;
use crate::evidence::project_of;
use crate::trace::{HookRun, RunLog, resolve_runs};

#[derive(Default)]
pub struct TracedRuns {
    /// By their start.
    pub runs: Vec<HookRun>,
    /// What could not be read, as sentences.
    pub notices: Vec<String>,
}

/// This machine's hooks as they are now.
pub fn known_hooks(local: &LocalContext) -> Vec<KnownHook> {
    let journal = JournalFile::read(&local.state, &local.roots).unwrap_or_default();
    let mut known = Vec::new();
    for (_, mut inventory) in local.discover().hosts {
        journal.ids.apply(&mut inventory);
        known.extend(known_hooks_of(&inventory));
    }
    known
}

pub fn known_hooks_of(inventory: &Inventory) -> impl Iterator<Item = KnownHook> {
    let hooks = inventory.hooks.iter();
    hooks
        .filter(|hook| hook.command.is_some() && hook.host.is_measured())
        .map(|hook| KnownHook::new(hook, project_of(hook, inventory)))
}

/// The runs of the hosts that `local` is about. `hooks` gives the hooks of today, and is not called if there is no run.
pub fn traced_runs(local: &LocalContext, hooks: impl FnOnce() -> Vec<KnownHook>) -> TracedRuns {
    let mut log = RunLog::new(&local.state).read();
    log.records
        .retain(|record| local.includes_host(&record.host));
    let mut known = Vec::new();
    if !log.records.is_empty() {
        known = hooks();
        match StateFile::<TraceJournal>::read(&local.state) {
            Ok(journal) => known.extend(journal.content.hooks),
            Err(error) => log.notices.push(format!("{error:#}.")),
        }
    }
    TracedRuns {
        runs: resolve_runs(log.records, known),
        notices: log.notices,
    }
}
