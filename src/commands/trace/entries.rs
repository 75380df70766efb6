//! Brings the hosts' entries in line with the switch: traced where tracing is on, and as they were where it is not.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HostContext, host};
use hookwright_core::model::Hook;
use hookwright_core::repair::{
    ApprovalPolicy, ConfigFolder, LockedState, StateFile, TraceJournal, TracingNeed, WriteError,
    approvals_lost_by_rewriting, stage_tracing, stage_untracing,
};
use hookwright_protocol::HostName;

use super::coverage::{has_own_tracer, measured_hosts, needs_by_id, with_context};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::traced_runs::known_hooks;
use crate::trace::TraceSwitch;

#[derive(Clone, Copy)]
pub struct EntryGoal<'a> {
    /// `None` where nothing is to be traced.
    pub switch: Option<&'a TraceSwitch>,
    pub approvals: ApprovalPolicy,
}

#[derive(Default)]
pub struct EntryChanges {
    /// The changed files, each with the config folder whose hooks it holds.
    pub files: BTreeMap<PathBuf, ConfigFolder>,
    /// The hooks whose approval a change costs, or would cost where it is left undone.
    pub approvals_at_risk: Vec<Rc<Hook>>,
    pub write_errors: Vec<WriteError>,
    /// The files that were to lose their tracers, and have some left.
    pub left_traced: Vec<PathBuf>,
    pub notices: Vec<String>,
}

impl EntryGoal<'_> {
    fn traces(&self, host: HostName) -> bool {
        self.switch.is_some_and(|switch| switch.covers(host))
    }
}

/// Stages the changes on `local.files`.
pub fn stage_entries(
    local: &LocalContext,
    goal: EntryGoal,
    journal: &TraceJournal,
) -> EntryChanges {
    let mut changes = EntryChanges::default();
    let mut loaded_files = HashSet::default();
    let needs = goal
        .switch
        .map(|_| needs_by_id(local, journal))
        .unwrap_or_default();
    let is_wanted =
        |hook: &Hook| goal.traces(hook.host) && needs.get(&hook.id) == Some(&TracingNeed::Wrapper);
    for host in measured_hosts(local) {
        // Each step reads the files again, since the one before may have changed them.
        with_context(local, host, |context| {
            let hooks = &context.inventory.hooks;
            loaded_files.extend(
                hooks
                    .iter()
                    .map(|it| local.files.real_path(&it.document().path)),
            );
            // A hook that is not loaded here may be in another project, so its tracer stays.
            let is_idle = |hook: &Hook| {
                goal.traces(hook.host) && needs.get(&hook.id) == Some(&TracingNeed::NotRunning)
            };
            let unwanted = hooks.iter().filter(|it| {
                has_own_tracer(context, journal, it) && !is_wanted(it) && !is_idle(it)
            });
            let chosen = changes.keeping_approvals(context, unwanted, goal.approvals);
            changes.add_files(context, stage_untracing(context, &chosen, journal));
        });
        if goal.traces(host.name()) {
            with_context(local, host, |context| {
                let hooks = context.inventory.hooks.iter();
                let wanted = hooks.filter(|it| it.tracer().is_none() && is_wanted(it));
                let chosen = changes.keeping_approvals(context, wanted, goal.approvals);
                changes.add_files(context, stage_tracing(context, &chosen));
            });
        }
    }
    for (path, folder) in files_to_untrace(local, goal, journal) {
        // Whether its hooks are approved shows only where they are loaded.
        let asks_approval = folder
            .host
            .parse()
            .is_ok_and(|it| !host(it).how_to_approve().is_empty());
        if !loaded_files.contains(path)
            && (goal.approvals == ApprovalPolicy::AllowLoss || !asks_approval)
            && journal.stage_untracing_elsewhere(&local.files, path)
        {
            changes.files.insert(path.clone(), folder.clone());
        }
    }
    changes
}

/// Stages the changes, journals them and writes them.
pub fn write_entries(
    local: &LocalContext,
    locked: &LockedState,
    goal: EntryGoal,
) -> anyhow::Result<EntryChanges> {
    let local = &local.with_fresh_files();
    let mut traced = StateFile::<TraceJournal>::read(&local.state)?;
    let mut known = traced.content.clone();
    let mut changes = stage_entries(local, goal, &traced.content);
    let staged = local.files.changes();
    if goal.switch.is_some() {
        traced.content.remember_hooks(known_hooks(local));
    }
    if !staged.is_empty() {
        let mut journal = local.open_journal(locked)?;
        // The step back needs no record of its own, since the record of the tracers has all that it puts back.
        let is_traced = |path: &PathBuf| {
            let bytes = staged[path].bytes.as_ref();
            bytes.is_some_and(|bytes| TraceJournal::has_tracer(path, &bytes.after))
        };
        for (path, folder) in changes.files.iter().filter(|(path, _)| is_traced(path)) {
            journal.record(&local.state, folder, path, &staged[path]);
            traced.content.record(folder, path, &staged[path]);
        }
        changes.notices.extend(traced.save(locked)?);
        known = traced.content.clone();
        changes.notices.extend(journal.save(locked)?);
        changes.write_errors = journal.commit(locked, &staged);
        for error in &changes.write_errors {
            if is_traced(&error.path) {
                journal.remove_last_record(&error.path);
            }
            changes.files.remove(&error.path);
        }
        for path in changes.files.keys().filter(|path| !is_traced(path)) {
            traced
                .content
                .erase_from_history(&mut journal, &local.state, path);
        }
        journal.save(locked)?;
    }
    traced.content.forget_untraced(&Files::default());
    if traced.content != known || traced.damage.is_some() {
        changes.notices.extend(traced.save(locked)?);
    }
    let left = files_to_untrace(local, goal, &traced.content);
    changes.left_traced = left.map(|(path, _)| path.clone()).collect();
    Ok(changes)
}

/// The traced files of the hosts that this run is about, and that are no longer to be traced.
fn files_to_untrace<'a>(
    local: &'a LocalContext,
    goal: EntryGoal<'a>,
    journal: &'a TraceJournal,
) -> impl Iterator<Item = (&'a PathBuf, &'a ConfigFolder)> {
    let files = journal
        .files
        .iter()
        .map(|(path, file)| (path, &file.folder));
    files.filter(move |(_, folder)| {
        local.includes_host(&folder.host)
            && !folder.host.parse().is_ok_and(|host| goal.traces(host))
    })
}

impl EntryChanges {
    /// Those of the hooks whose entries may be written, and notes the approvals that are at stake.
    fn keeping_approvals<'a>(
        &mut self,
        context: HostContext,
        hooks: impl Iterator<Item = &'a Rc<Hook>>,
        policy: ApprovalPolicy,
    ) -> Vec<&'a Rc<Hook>> {
        let mut chosen = Vec::new();
        for hook in hooks {
            let mut lost = approvals_lost_by_rewriting(context, hook);
            if lost.is_empty() || policy == ApprovalPolicy::AllowLoss {
                chosen.push(hook);
            }
            lost.retain(|hook| {
                self.approvals_at_risk
                    .iter()
                    .all(|known| known.id != hook.id)
            });
            self.approvals_at_risk.extend(lost);
        }
        chosen
    }

    fn add_files(&mut self, context: HostContext, paths: Vec<PathBuf>) {
        let folder = ConfigFolder::from_inventory(context.inventory, context.files);
        for path in paths {
            self.files.entry(path).or_insert_with(|| folder.clone());
        }
    }
}
