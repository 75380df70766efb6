//! Adds to a status what the records of the hosts and of the launcher show.

use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::hosts::transcript::FORMATS;
use hookwright_core::model::{Finding, Hook, Inventory, Severity};
use hookwright_core::target::Target;

use super::context::LocalContext;
use super::hook_state::{HookState, hook_states};
use super::status_report::{StatusReport, collect_status};
use crate::evidence::{HostHooks, failing_hook_finding, judge_hooks};
use crate::transcript::recent_sessions;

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
        let path = local.target_for(inventory).variable("PATH");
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
        };
        let format = FORMATS
            .into_iter()
            .find(|format| format.host() == host.name() && format.records_hook_runs());
        let sessions = format.map_or(Vec::new(), |format| {
            let own_roots = format.folders(&local.roots);
            let roots = options.roots.unwrap_or(&own_roots);
            recent_sessions(format, roots, &project_folders(local, inventory))
        });
        for (hook, record) in judge_hooks(&hooks, format, &sessions, &status.launcher_failures) {
            let key = Rc::as_ptr(hook);
            if let Some(failure) = &record.failure
                && !hooks.with_errors.contains(&key)
            {
                let mut warnings = findings.remove(&key).unwrap_or_default();
                warnings.retain(|finding| finding.severity == Severity::Warning);
                let finding = failing_hook_finding(hook, status.code.get(hook), failure, &warnings);
                status.recorded_findings.push(finding);
            }
            status.records.insert(key, record);
        }
    }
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
