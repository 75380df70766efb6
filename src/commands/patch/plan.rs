//! Works out and stages the repairs for every host. Nothing is written here.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::hosts::HostContext;
use hookwright_core::model::{Finding, Hook, Owner, RepairAction};
use hookwright_core::repair::{
    ApprovalPolicy, ConfigFolder, FolderRecord, JournalFile, RepairOptions, RepairOutcome,
    StableIds, UserChoices, group_repairs_atomically, is_unchanged_on_disk, repair_until_stable,
    update_wrapped_ids,
};
use hookwright_core::target::ThisMachine;
use hookwright_run::intercept::is_intercept_script;

use super::result::PatchResult;
use crate::commands::local_hooks::folder_record::{load_folder_record, record_to_store};
use crate::commands::local_hooks::repair_goal::allowed_repair_key;
use crate::commands::local_hooks::{
    HookState, LocalContext, RepairGoal, RepairRequest, StatusReport, hook_states,
};

/// Repairs that are staged and not yet written.
pub(super) struct PatchPlan {
    pub patched: PatchResult,
    pub ids: StableIds,
    /// Each config folder's record as it is to become, and as the journal had it.
    pub records: Vec<(FolderRecord, Option<FolderRecord>)>,
    /// The changed files that are this machine's own, each with the config folder that it was repaired for.
    pub journalled_files: HashMap<OsString, ConfigFolder>,
    pub needs_launcher: bool,
    pub targets: Vec<ThisMachine>,
    /// The hooks whose approval stands in the way of a repair that is wanted.
    pub needing_reapproval: Vec<Rc<Hook>>,
}

impl PatchPlan {
    pub fn build(
        local: &LocalContext,
        request: &RepairRequest,
        approvals: ApprovalPolicy,
        journal: &JournalFile,
    ) -> Self {
        let discovered = local.discover();
        let status = StatusReport::new(local, Vec::new(), discovered.absent, Vec::new());
        let mut plan = Self {
            patched: PatchResult {
                status,
                repaired: Vec::new(),
                now_running: Vec::new(),
                changes: BTreeMap::new(),
                write_errors: Vec::new(),
                has_records: false,
            },
            ids: journal.ids.clone(),
            records: Vec::new(),
            journalled_files: HashMap::default(),
            needs_launcher: false,
            targets: Vec::new(),
            needing_reapproval: Vec::new(),
        };
        for (host, mut inventory) in discovered.hosts {
            // Another host may read the same files, and have had them repaired a moment ago.
            if !plan.patched.repaired.is_empty() {
                inventory = local.files.without_recording(|| local.discover_host(host));
            }
            let target = local.target_for(&inventory);
            let goal = &request.goal;
            plan.ids.apply(&mut inventory);
            let context = HostContext {
                host,
                inventory: &inventory,
                target: &target,
                files: &local.files,
            };
            let mut record = load_folder_record(local, journal, context);
            let mut next = record_to_store(local, journal, context, record.clone());
            goal.update_choices(context, &plan.ids, &mut record.choices);
            // The last round checks the hooks as the repairs leave them.
            let last_code = Cell::default();
            let options = RepairOptions {
                host,
                target: &target,
                files: &local.files,
                scope: request.scope,
                approvals,
                discover: &|| local.discover_host(host),
                check: &|context| {
                    let (findings, code) = goal.collect_findings(local, context, &record);
                    last_code.set(code);
                    findings
                },
                should_repair: &|finding| goal.should_repair(finding, &record.choices),
            };
            let outcome = repair_until_stable(&options, inventory, &mut plan.ids);
            let wanted = outcome
                .after
                .findings
                .iter()
                .filter(|finding| goal.should_repair(finding, &record.choices));
            plan.needing_reapproval
                .extend(wanted.flat_map(|finding| finding.approvals_at_risk.iter().cloned()));
            let after = &outcome.after.inventory;
            group_repairs_atomically(
                HostContext {
                    host,
                    inventory: after,
                    target: &target,
                    files: &local.files,
                },
                &outcome.repaired,
            );
            // The choice to switch a hook is remembered only if it can be switched.
            if !outcome
                .after
                .findings
                .iter()
                .any(|finding| switch_failed(goal, finding))
            {
                next.choices = record.choices.clone();
            }
            if matches!(goal, RepairGoal::Errors | RepairGoal::Rules(_)) {
                next.choices
                    .allowed
                    .extend(outcome.repaired.iter().filter_map(allowed_repair_key));
            }
            if let Some(wrapped) = &mut next.wrapped {
                update_wrapped_ids(wrapped, &outcome.before.inventory, after);
            }
            plan.needs_launcher |= outcome.needs_launcher();
            plan.journalled_files.extend(
                files_to_journal(local, &outcome).map(|path| (path.into(), record.folder.clone())),
            );
            plan.records
                .push((next, journal.folder_record(&record.folder).cloned()));
            plan.patched
                .now_running
                .extend(newly_working_hooks(&outcome));
            plan.patched
                .status
                .notices
                .extend(variable_notices(&outcome));
            plan.patched.repaired.extend(outcome.repaired);
            plan.patched.status.hosts.push((host, outcome.after));
            plan.patched.status.code.extend(last_code.take());
            plan.targets.push(target);
        }
        plan.patched.changes = local.files.changes();
        plan
    }

    pub fn has_nothing_to_write(&self, journal: &JournalFile) -> bool {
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

    /// Whether the files and records from which the plan was worked out are still as they were.
    pub fn is_current(&self, journal: &JournalFile) -> bool {
        self.patched
            .changes
            .iter()
            .all(|(path, change)| is_unchanged_on_disk(path, change))
            && self
                .records
                .iter()
                .all(|(next, known)| journal.folder_record(&next.folder) == known.as_ref())
    }
}

/// Whether the finding says that the hook which was to be switched is as it was.
pub fn switch_failed(goal: &RepairGoal, finding: &Finding) -> bool {
    let (RepairGoal::Disable(ids) | RepairGoal::Enable(ids)) = goal else {
        return false;
    };
    finding.rule.id == hookwright_core::rules::DISABLED_HOOK.id
        && finding
            .hook
            .as_ref()
            .is_some_and(|hook| ids.contains(&hook.id))
}

/// The files whose changes the journal records. Shared files are not among them: version control has their past. Nor
/// is the table of intercepts, which is its own record.
fn files_to_journal<'a>(
    local: &'a LocalContext,
    outcome: &'a RepairOutcome,
) -> impl Iterator<Item = PathBuf> + 'a {
    let inventory = &outcome.after.inventory;
    let named = outcome
        .repaired
        .iter()
        .filter(|finding| !finding.repairs[0].intercepts())
        .filter_map(|finding| Some((finding.file.as_ref()?, finding)));
    let named = named.flat_map(|(hook_file, finding)| {
        finding.changed_files().map(move |path| (hook_file, path))
    });
    // A duplicate hook's file changes with no finding of its own.
    let by_file = inventory
        .hooks
        .chunk_by(|one, other| Rc::ptr_eq(&one.file, &other.file));
    let sources = by_file.map(|hooks| (&hooks[0].file, hooks[0].document().path.as_path()));
    let own = named.chain(sources).filter(|(hook_file, path)| {
        inventory.owner_of(&local.files, hook_file, path) != Some(Owner::Shared)
    });
    let repairs = outcome.repaired.iter().map(|finding| &finding.repairs[0]);
    let connected = repairs
        .filter(|repair| repair.intercepts())
        .flat_map(|repair| &repair.actions)
        .filter(|action| !matches!(action, RepairAction::Intercept(..)))
        .filter_map(RepairAction::file);
    own.map(|(_, path)| path)
        .chain(connected)
        .map(|path| local.files.real_path(path))
}

/// Tells of each variable that was set, since it stands in a file that has nothing to do with the hook.
fn variable_notices(outcome: &RepairOutcome) -> BTreeSet<String> {
    let actions = outcome
        .repaired
        .iter()
        .flat_map(|finding| &finding.repairs[0].actions);
    let notice = |action: &RepairAction| match action {
        RepairAction::SetVariable(file, name, value) if is_intercept_script(value) => {
            Some(format!(
                "Hooks in shared files are repaired on this machine only, through {name} in {}.",
                file.display()
            ))
        }
        _ => None,
    };
    actions.filter_map(notice).collect()
}

fn newly_working_hooks(outcome: &RepairOutcome) -> Vec<Rc<Hook>> {
    let working = |checked| {
        hook_states(checked)
            .filter(|(_, condition)| *condition == HookState::NoFaultFound)
            .map(|(hook, _)| hook)
    };
    let before: HashSet<_> = working(&outcome.before).map(|hook| &hook.id).collect();
    working(&outcome.after)
        .filter(|hook| !before.contains(&hook.id))
        .cloned()
        .collect()
}
