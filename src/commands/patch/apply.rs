//! Journals and writes the repairs of a plan.

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_core::repair::{
    ApprovalPolicy, FolderRecord, JournalFile, LauncherStartError, LockedState,
    ensure_launcher_installed,
};

use super::plan::PatchPlan;
use super::result::PatchResult;
use crate::commands::local_hooks::{LocalContext, RepairGoal, RepairRequest};

/// How often to start over when something else changes a file meanwhile.
const MAX_ATTEMPTS: usize = 3;

pub fn patch(local: &LocalContext, request: &RepairRequest) -> anyhow::Result<PatchResult> {
    let journal = JournalFile::read(&local.state, &local.roots)?;
    let mut plan = PatchPlan::build(local, request, ApprovalPolicy::Keep, &journal);
    let mut seen = HashSet::default();
    let at_risk: Vec<_> = plan
        .needing_reapproval
        .iter()
        .filter(|hook| seen.insert(Rc::as_ptr(hook)))
        .collect();
    let mut approvals = ApprovalPolicy::Keep;
    if !at_risk.is_empty() && (request.confirm_reapproval)(&at_risk) {
        approvals = ApprovalPolicy::AllowLoss;
        plan = PatchPlan::build(&local.with_fresh_files(), request, approvals, &journal);
    }
    if request.is_dry_run || plan.has_nothing_to_write(&journal) {
        return Ok(plan.patched);
    }
    apply(
        plan,
        local,
        request,
        approvals,
        &LockedState::lock(&local.state)?,
    )
}

/// Like [`patch`], for a caller that holds the lock. It asks nothing, and costs no approval.
pub fn patch_locked(
    local: &LocalContext,
    request: &RepairRequest,
    locked: &LockedState,
) -> anyhow::Result<PatchResult> {
    let journal = JournalFile::read(&local.state, &local.roots)?;
    let plan = PatchPlan::build(local, request, ApprovalPolicy::Keep, &journal);
    if plan.has_nothing_to_write(&journal) {
        Ok(plan.patched)
    } else {
        apply(plan, local, request, ApprovalPolicy::Keep, locked)
    }
}

/// The launcher is seen to start before any entry names it, and the journal is written before any file changes.
fn apply(
    mut plan: PatchPlan,
    local: &LocalContext,
    request: &RepairRequest,
    approvals: ApprovalPolicy,
    locked: &LockedState,
) -> anyhow::Result<PatchResult> {
    let mut journal = local.open_journal(locked)?;
    for _ in 1..MAX_ATTEMPTS {
        if plan.is_current(&journal) {
            break;
        }
        plan = PatchPlan::build(&local.with_fresh_files(), request, approvals, &journal);
    }
    let launcher = local.state.launcher_path();
    if plan.needs_launcher
        && let Some(error) = ensure_launcher_installed(&locked.writer, &launcher)?
    {
        // The copy that is there now shows the new plan that the launcher is of no use.
        if matches!(error, LauncherStartError::Forbidden(_)) {
            plan = PatchPlan::build(&local.with_fresh_files(), request, approvals, &journal);
        }
        anyhow::ensure!(
            !plan.needs_launcher,
            "nothing was changed: {}",
            error.explain(&launcher)
        );
    }
    let PatchPlan {
        mut patched,
        ids,
        records,
        journalled_files,
        targets,
        ..
    } = plan;
    for (path, change) in &patched.changes {
        if let Some(folder) = journalled_files.get(path.as_os_str()) {
            journal.record(&local.state, folder, path, change);
        }
    }
    journal.ids.extend(&ids);
    for (next, _) in &records {
        journal.set_folder_record(next.clone());
    }
    let mut notices = Vec::from_iter(journal.save(locked)?);
    patched.write_errors = journal.commit(locked, &patched.changes);
    for target in &targets {
        target.save_probes();
    }
    if !patched.write_errors.is_empty() {
        for write_error in patched
            .write_errors
            .iter()
            .filter(|error| journalled_files.contains_key(error.path.as_os_str()))
        {
            journal.remove_last_record(&write_error.path);
        }
        if matches!(request.goal, RepairGoal::Disable(_) | RepairGoal::Enable(_)) {
            for (next, known) in records {
                let choices = known.map(|known| known.choices).unwrap_or_default();
                journal.set_folder_record(FolderRecord { choices, ..next });
            }
        }
        // A record of a change that was never made undoes nothing, so this may fail.
        notices.extend(
            journal
                .save(locked)
                .err()
                .map(|error| format!("{error:#}.")),
        );
        patched.keep_only_what_was_written(local);
    }
    patched.status.notices.extend(notices);
    Ok(patched)
}
