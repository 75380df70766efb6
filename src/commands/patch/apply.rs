//! `patch`: work out the repairs, journal them, write them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::fs::StagedChange;
use hookwright_core::hosts::HostContext;
use hookwright_core::model::{Finding, Hook, Owner};
use hookwright_core::repair::{
    ApprovalPolicy, ConfigFolder, FolderRecord, JournalFile, LauncherStartError, LockedState,
    RepairOptions, RepairOutcome, StableIds, UserChoices, WriteError, ensure_launcher_installed,
    group_repairs_atomically, is_unchanged_on_disk, repair_until_stable, update_wrapped_ids,
};
use hookwright_core::target::ThisMachine;

use crate::commands::local_hooks::folder_record::{load_folder_record, record_to_store};
use crate::commands::local_hooks::repair_goal::allowed_repair_key;
use crate::commands::local_hooks::{
    HookState, LocalContext, RepairGoal, RepairRequest, StatusReport, collect_status, hook_states,
};

/// How often to start over when a file changes under our hands.
const MAX_ATTEMPTS: usize = 3;

pub struct PatchResult {
    /// The machine afterwards.
    pub survey: StatusReport,
    /// Each with the repair that was made as its first.
    pub repaired: Vec<Finding>,
    /// The hooks that did not work before, and do now.
    pub now_running: Vec<Rc<Hook>>,
    pub changes: BTreeMap<PathBuf, StagedChange>,
    pub refusals: Vec<WriteError>,
}

/// Repairs that are staged and not yet written.
struct PatchPlan {
    patched: PatchResult,
    ids: StableIds,
    /// Each config folder's record as it is to become, and as the journal had it.
    records: Vec<(FolderRecord, Option<FolderRecord>)>,
    /// The changed files that are this machine's own, each with the config folder that it was repaired for.
    journalled_files: HashMap<OsString, ConfigFolder>,
    needs_launcher: bool,
    machines: Vec<ThisMachine>,
    /// The hooks whose approval stands in the way of a repair that is wanted.
    needing_reapproval: Vec<Rc<Hook>>,
}

pub fn patch(here: &LocalContext, request: &RepairRequest) -> anyhow::Result<PatchResult> {
    let journal = JournalFile::read(&here.state, &here.places)?;
    let mut plan = PatchPlan::build(here, request, ApprovalPolicy::Keep, &journal);
    let mut seen = HashSet::default();
    let at_stake: Vec<_> = plan
        .needing_reapproval
        .iter()
        .filter(|hook| seen.insert(Rc::as_ptr(hook)))
        .collect();
    let mut approvals = ApprovalPolicy::Keep;
    if !at_stake.is_empty() && (request.confirm_reapproval)(&at_stake) {
        approvals = ApprovalPolicy::AllowLoss;
        plan = PatchPlan::build(&here.with_fresh_files(), request, approvals, &journal);
    }
    if request.is_dry_run || plan.has_nothing_to_write(&journal) {
        return Ok(plan.patched);
    }
    plan.apply(here, request, approvals, &LockedState::lock(&here.state)?)
}

/// The same for a caller that holds the lock. It asks nothing, and costs no approval.
pub fn patch_locked(
    here: &LocalContext,
    request: &RepairRequest,
    store: &LockedState,
) -> anyhow::Result<PatchResult> {
    let journal = JournalFile::read(&here.state, &here.places)?;
    let plan = PatchPlan::build(here, request, ApprovalPolicy::Keep, &journal);
    if plan.has_nothing_to_write(&journal) {
        Ok(plan.patched)
    } else {
        plan.apply(here, request, ApprovalPolicy::Keep, store)
    }
}

impl PatchPlan {
    fn build(
        here: &LocalContext,
        request: &RepairRequest,
        approvals: ApprovalPolicy,
        journal: &JournalFile,
    ) -> Self {
        let found = here.discover();
        let survey = StatusReport::new(here, Vec::new(), found.absent, Vec::new());
        let mut plan = Self {
            patched: PatchResult {
                survey,
                repaired: Vec::new(),
                now_running: Vec::new(),
                changes: BTreeMap::new(),
                refusals: Vec::new(),
            },
            ids: journal.ids.clone(),
            records: Vec::new(),
            journalled_files: HashMap::default(),
            needs_launcher: false,
            machines: Vec::new(),
            needing_reapproval: Vec::new(),
        };
        for (host, mut inventory) in found.hosts {
            let (machine, aim) = (here.target_for(&inventory), &request.goal);
            plan.ids.apply(&mut inventory);
            let site = HostContext {
                host,
                inventory: &inventory,
                target: &machine,
                files: &here.files,
            };
            let mut record = load_folder_record(here, journal, site);
            let mut next = record_to_store(here, journal, site, record.clone());
            aim.update_choices(site, &plan.ids, &mut record.choices);
            let how = RepairOptions {
                host,
                target: &machine,
                files: &here.files,
                scope: request.reach,
                approvals,
                discover: &|| host.discover(&here.places, &here.files),
                check: &|site| aim.collect_findings(here, site, &record),
                should_repair: &|finding| aim.should_repair(finding, &record.choices),
            };
            let settled = repair_until_stable(&how, inventory, &mut plan.ids);
            let wanted = settled
                .after
                .findings
                .iter()
                .filter(|finding| aim.should_repair(finding, &record.choices));
            plan.needing_reapproval
                .extend(wanted.flat_map(|finding| finding.approvals_at_risk.iter().cloned()));
            let after = &settled.after.inventory;
            group_repairs_atomically(
                HostContext {
                    host,
                    inventory: after,
                    target: &machine,
                    files: &here.files,
                },
                &settled.repaired,
            );
            // The choice to switch a hook is remembered only if it can be switched.
            if !settled
                .after
                .findings
                .iter()
                .any(|it| switch_failed(aim, it))
            {
                next.choices = record.choices.clone();
            }
            if matches!(aim, RepairGoal::Errors | RepairGoal::Rules(_)) {
                next.choices
                    .allowed
                    .extend(settled.repaired.iter().filter_map(allowed_repair_key));
            }
            if let Some(wrapped) = &mut next.wrapped {
                update_wrapped_ids(wrapped, &settled.before.inventory, after);
            }
            plan.needs_launcher |= settled.needs_launcher();
            plan.journalled_files.extend(
                files_to_journal(here, &settled).map(|path| (path.into(), record.folder.clone())),
            );
            plan.records
                .push((next, journal.folder_record(&record.folder).cloned()));
            plan.patched
                .now_running
                .extend(newly_working_hooks(&settled));
            plan.patched.repaired.extend(settled.repaired);
            plan.patched.survey.hosts.push((host, settled.after));
            plan.machines.push(machine);
        }
        plan.patched.changes = here.files.changes();
        plan
    }

    fn has_nothing_to_write(&self, journal: &JournalFile) -> bool {
        let is_known = |(next, known): &(FolderRecord, Option<FolderRecord>)| {
            next.choices
                == known
                    .as_ref()
                    .map_or_else(UserChoices::default, |known| known.choices.clone())
        };
        self.patched.repaired.is_empty()
            && journal.damage().is_none()
            && !journal.is_outdated()
            && self.records.iter().all(is_known)
    }

    /// Whether all that it was worked out from is still so.
    fn is_current(&self, journal: &JournalFile) -> bool {
        self.patched
            .changes
            .iter()
            .all(|(path, change)| is_unchanged_on_disk(path, change))
            && self
                .records
                .iter()
                .all(|(next, known)| journal.folder_record(&next.folder) == known.as_ref())
    }

    /// The launcher is seen to start before any entry names it, and the journal is written before any file changes.
    fn apply(
        mut self,
        here: &LocalContext,
        request: &RepairRequest,
        approvals: ApprovalPolicy,
        store: &LockedState,
    ) -> anyhow::Result<PatchResult> {
        let mut journal = here.open_journal(store)?;
        for _ in 1..MAX_ATTEMPTS {
            if self.is_current(&journal) {
                break;
            }
            self = Self::build(&here.with_fresh_files(), request, approvals, &journal);
        }
        let launcher = here.state.launcher_path();
        if self.needs_launcher
            && let Some(no_start) = ensure_launcher_installed(&store.writer, &launcher)?
        {
            // The copy that is there now shows the new plan that the launcher is of no use.
            if matches!(no_start, LauncherStartError::Forbidden(_)) {
                self = Self::build(&here.with_fresh_files(), request, approvals, &journal);
            }
            anyhow::ensure!(
                !self.needs_launcher,
                "nothing was changed: {}",
                no_start.explain(&launcher)
            );
        }
        let Self {
            mut patched,
            ids,
            records,
            journalled_files: journalled,
            machines,
            ..
        } = self;
        for (path, change) in &patched.changes {
            if let Some(folder) = journalled.get(path.as_os_str()) {
                journal.record(&here.state, folder, path, change);
            }
        }
        journal.ids.extend(&ids);
        records
            .iter()
            .for_each(|(next, _)| journal.set_folder_record(next.clone()));
        let mut notices = Vec::from_iter(journal.save(store)?);
        patched.refusals = journal.commit(store, &patched.changes);
        machines.iter().for_each(ThisMachine::save_probes);
        if !patched.refusals.is_empty() {
            for refusal in patched
                .refusals
                .iter()
                .filter(|it| journalled.contains_key(it.path.as_os_str()))
            {
                journal.remove_last_record(&refusal.path);
            }
            if matches!(request.goal, RepairGoal::Disable(_) | RepairGoal::Enable(_)) {
                for (next, known) in records {
                    let choices = known.map(|known| known.choices).unwrap_or_default();
                    journal.set_folder_record(FolderRecord { choices, ..next });
                }
            }
            // A record of a change that was never made undoes nothing, so this may fail.
            notices.extend(journal.save(store).err().map(|error| format!("{error:#}.")));
            patched.keep_only_what_was_written(here);
        }
        patched.survey.notices.extend(notices);
        Ok(patched)
    }
}

/// Whether the finding says that the hook which was to be switched is as it was.
pub fn switch_failed(aim: &RepairGoal, finding: &Finding) -> bool {
    let (RepairGoal::Disable(ids) | RepairGoal::Enable(ids)) = aim else {
        return false;
    };
    finding.rule.id == hookwright_core::rules::DISABLED_HOOK.id
        && finding
            .hook
            .as_ref()
            .is_some_and(|hook| ids.contains(&hook.id))
}

impl PatchResult {
    fn keep_only_what_was_written(&mut self, here: &LocalContext) {
        self.survey = collect_status(&here.with_fresh_files());
        let refused: HashSet<_> = self.refusals.iter().map(|refusal| &refusal.path).collect();
        self.changes.retain(|path, _| !refused.contains(path));
        self.repaired.retain(|finding| {
            !finding
                .changed_files()
                .any(|path| refused.contains(&here.files.real_path(path)))
        });
        let working: HashSet<_> = self
            .survey
            .hooks()
            .filter(|(_, it)| *it == HookState::Working)
            .map(|(hook, _)| &hook.id)
            .collect();
        self.now_running.retain(|hook| working.contains(&hook.id));
    }
}

/// Shared files are not journalled: version control has their past.
fn files_to_journal<'a>(
    here: &'a LocalContext,
    settled: &'a RepairOutcome,
) -> impl Iterator<Item = PathBuf> + 'a {
    let inventory = &settled.after.inventory;
    let named = settled
        .repaired
        .iter()
        .filter_map(|finding| Some((finding.file.as_ref()?, finding)));
    let named =
        named.flat_map(|(source, finding)| finding.changed_files().map(move |path| (source, path)));
    // A twin's file changes with no finding of its own.
    let by_file = inventory
        .hooks
        .chunk_by(|one, other| Rc::ptr_eq(&one.file, &other.file));
    let sources = by_file.map(|hooks| (&hooks[0].file, hooks[0].document().path.as_path()));
    let own = named.chain(sources).filter(|(source, path)| {
        inventory.owner_of(&here.files, source, path) != Some(Owner::Shared)
    });
    own.map(|(_, path)| here.files.real_path(path))
}

fn newly_working_hooks(settled: &RepairOutcome) -> Vec<Rc<Hook>> {
    let working = |judged| {
        hook_states(judged)
            .filter(|(_, condition)| *condition == HookState::Working)
            .map(|(hook, _)| hook)
    };
    let before: HashSet<_> = working(&settled.before).map(|hook| &hook.id).collect();
    working(&settled.after)
        .filter(|hook| !before.contains(&hook.id))
        .cloned()
        .collect()
}
