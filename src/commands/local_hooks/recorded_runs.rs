//! Adds to a status what the records of the hosts and of the launcher show.

use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::hosts::HostContext;
use hookwright_core::hosts::transcript::{FORMATS, TranscriptFormat};
use hookwright_core::model::{Finding, Hook, Inventory, Severity};
use hookwright_core::repair::{JournalFile, RepairScope, filter_by_owner};
use hookwright_core::rules;
use hookwright_core::target::Target;
use hookwright_protocol::HostName;

use super::context::LocalContext;
use super::hook_state::{HookState, hook_states};
use super::status_report::{StatusReport, collect_status};
use super::traced_runs::{known_hooks_of, traced_runs};
use crate::evidence::{
    CodeByHook, Failure, HostHooks, failing_hook_finding, judge_hooks, visit_certain_runs,
};
use crate::trace::TraceSwitch;
use crate::transcript::{RecentSession, TimedRun, recent_sessions, symptom};

/// Where the records are, and what they cannot know of yet.
#[derive(Default)]
pub struct RecordOptions<'a> {
    /// The folders of transcripts, if not each host's own.
    pub roots: Option<&'a [PathBuf]>,
    /// The findings that this very run repairs.
    pub repaired: &'a [Finding],
}

/// Checks every host's hooks by the rules and by the records, and changes nothing.
pub fn collect_status_with_records(local: &LocalContext) -> StatusReport {
    let mut status = collect_status(local);
    add_records(local, &mut status, &RecordOptions::default());
    status
}

pub fn add_records(local: &LocalContext, status: &mut StatusReport, options: &RecordOptions) {
    let inventories = status.hosts.iter().map(|(_, checked)| &checked.inventory);
    let traced = traced_runs(local, || inventories.flat_map(known_hooks_of).collect());
    let switch = TraceSwitch::active(&local.state);
    for (host, checked) in &status.hosts {
        let inventory = &checked.inventory;
        if inventory.hooks.is_empty() {
            continue;
        }
        let mut findings = HashMap::<*const Hook, Vec<&Finding>>::default();
        for finding in &checked.findings {
            if let Some(hook) = &finding.hook {
                findings.entry(Rc::as_ptr(hook)).or_default().push(finding);
            }
        }
        let has_error = |state| matches!(state, HookState::Broken | HookState::Off);
        let repaired = options.repaired.iter().filter_map(|it| it.hook.as_ref());
        let target = local.target_for(inventory);
        let path = target.variable("PATH");
        let context = HostContext {
            host: *host,
            inventory,
            target: &target,
            files: &local.files,
        };
        let hooks = HostHooks {
            host: *host,
            inventory,
            files: &local.files,
            code: &status.code,
            with_errors: hook_states(checked)
                .filter(|(_, state)| has_error(*state))
                .map(|(hook, _)| Rc::as_ptr(hook))
                .collect(),
            just_repaired: repaired.map(|hook| hook.id.as_str()).collect(),
            path: env::split_paths(&path.unwrap_or_default())
                .filter(|folder| folder.is_absolute())
                .collect(),
            is_traced: switch.as_ref().is_some_and(|it| it.covers(host.name())),
        };
        let format = format_with_hook_runs(host.name());
        let sessions = format.map_or(Vec::new(), |format| {
            let own_roots = format.folders(&local.roots);
            let roots = options.roots.unwrap_or(&own_roots);
            recent_sessions(format, roots, &project_folders(local, inventory))
        });
        for (hook, record) in judge_hooks(
            &hooks,
            format,
            &sessions,
            &status.launcher_failures,
            &traced.runs,
        ) {
            let key = Rc::as_ptr(hook);
            if let Some(failure) = &record.failure
                && !hooks.with_errors.contains(&key)
            {
                let mut warnings = findings.remove(&key).unwrap_or_default();
                warnings.retain(|finding| finding.severity == Severity::Warning);
                let finding =
                    off_path_finding(local, context, hook, failure).unwrap_or_else(|| {
                        failing_hook_finding(hook, status.code.get(hook), failure, &warnings)
                    });
                status.recorded_findings.push(finding);
            }
            status.records.insert(key, record);
        }
    }
}

/// Calls `visit` with each run that the hosts' transcripts have of the hooks with these ids.
pub fn runs_in_transcripts(
    local: &LocalContext,
    ids: &[&str],
    visit: &mut dyn FnMut(&Hook, &TimedRun, &RecentSession),
) {
    let journal = JournalFile::read(&local.state, &local.roots).unwrap_or_default();
    for (host, mut inventory) in local.discover().hosts {
        journal.ids.apply(&mut inventory);
        let is_wanted = |hook: &Hook| ids.contains(&hook.id.as_str());
        let format = format_with_hook_runs(host.name());
        let Some(format) = format.filter(|_| inventory.hooks.iter().any(|it| is_wanted(it))) else {
            continue;
        };
        let hooks = HostHooks {
            host,
            inventory: &inventory,
            files: &local.files,
            code: &CodeByHook::default(),
            with_errors: HashSet::default(),
            just_repaired: HashSet::default(),
            path: Vec::new(),
            is_traced: false,
        };
        let roots = format.folders(&local.roots);
        let sessions = recent_sessions(format, &roots, &project_folders(local, &inventory));
        visit_certain_runs(&hooks, format, &sessions, &mut |hook, run, session| {
            if is_wanted(hook) {
                visit(hook, run, session);
            }
        });
    }
}

fn format_with_hook_runs(host: HostName) -> Option<&'static dyn TranscriptFormat> {
    let mut formats = FORMATS.into_iter();
    formats.find(|format| format.host() == host && format.records_hook_runs())
}

/// A finding with a repair, if the host did not find a program that the terminal does. Its requirement is that program.
fn off_path_finding(
    local: &LocalContext,
    context: HostContext,
    hook: &Rc<Hook>,
    failure: &Failure,
) -> Option<Finding> {
    let line = symptom::most_telling_line(&failure.message)?;
    let program = symptom::program_not_found(line).filter(|_| failure.doubt.is_none())?;
    let terminal = local.terminal(context.inventory);
    let file = terminal.on_path(program)?;
    if !terminal
        .lasting_path_folders()
        .contains(&local.files.real_path(file.parent()?))
    {
        return None;
    }
    let finding = rules::not_found_by_host(rules::FAILING_HOOK, hook, program)?;
    let mut findings = [finding.with_requirement(program)];
    filter_by_owner(context, RepairScope::Local, &mut findings);
    findings.into_iter().next()
}

/// The ways in which a host may spell the folder that a session of this project starts in.
fn project_folders(local: &LocalContext, inventory: &Inventory) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in [&inventory.start_dir, &inventory.project] {
        folders.extend([folder.clone(), local.files.real_path(folder)]);
    }
    folders.dedup();
    folders
}
