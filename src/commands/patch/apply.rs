//! Journals and writes the repairs of a plan.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_core::repair::{
    ApprovalPolicy, FolderRecord, JournalFile, LauncherStartError, LockedState,
    ensure_launcher_installed,
};
use hookwright_core::rules;

use super::plan::PatchPlan;
use super::result::PatchResult;
use crate::commands::local_hooks::{LocalContext, RepairGoal, RepairRequest};
use crate::commands::trace::switching;

/// How often to start over when something else changes a file meanwhile.
const MAX_ATTEMPTS: usize = 3;

pub fn patch(local: &LocalContext, request: &RepairRequest) -> anyhow::Result<PatchResult> {
    let journal = JournalFile::read(&local.state, &local.roots)?;
    let mut plan = PatchPlan::build(local, request, ApprovalPolicy::Keep, &journal);
    let mut local = local;
    let informed;
    if matches!(request.goal, RepairGoal::Errors | RepairGoal::Rules(_)) {
        let has_new_folders =
            !request.is_dry_run && local.state.dir().exists() && remember_terminal(local, &plan);
        let not_found = programs_not_found(local, &mut plan);
        if has_new_folders || !not_found.is_empty() {
            informed = local.with_programs_not_found(not_found);
            local = &informed;
            plan = PatchPlan::build(local, request, ApprovalPolicy::Keep, &journal);
        }
    }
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
    let locked = LockedState::lock(&local.state)?;
    remember_terminal(local, &plan);
    let mut patched = apply(plan, local, request, approvals, &locked)?;
    // A repair of a traced hook's text takes its tracer away.
    let notices = switching::keep_up(local, &locked);
    patched.status.notices.extend(notices);
    Ok(patched)
}

/// Tells the launcher of the terminal's folders, and says whether any was new to it. A failure costs only their use.
fn remember_terminal(local: &LocalContext, plan: &PatchPlan) -> bool {
    let known = local.state.terminal_folders();
    let hosts = plan.patched.status.hosts.iter();
    let lists: Vec<_> = hosts
        .map(|(_, checked)| local.terminal(&checked.inventory).lasting_path_folders())
        .collect();
    let mut folders = lists.first().cloned().unwrap_or_default();
    folders.retain(|folder| lists.iter().all(|list| list.contains(folder)));
    let has_new = folders.iter().any(|folder| !known.contains(folder));
    has_new && local.state.remember_terminal_folders(folders).is_ok()
}

/// By hook id, the program that the terminal has and that the host's records say was not found.
fn programs_not_found(local: &LocalContext, plan: &mut PatchPlan) -> BTreeMap<String, String> {
    plan.patched.add_records(local);
    let findings = plan.patched.status.findings();
    let repairable = findings
        .filter(|finding| finding.rule.id == rules::FAILING_HOOK.id && finding.is_repairable());
    repairable
        .filter_map(|finding| {
            Some((
                finding.hook.as_ref()?.id.clone(),
                finding.requirement.clone()?,
            ))
        })
        .collect()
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
