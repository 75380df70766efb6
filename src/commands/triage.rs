//! Pairs each error with the hooks that it counts against, and with what it means for their user.

use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::hosts::HostContext;
use hookwright_core::model::{Finding, Hook, LoadState};
use hookwright_core::rules::{self, ErrorsByHook, Impact};

use super::local_hooks::{LocalContext, StatusReport};
use super::patch::result::PatchResult;
use crate::transcript::RunResult;

/// One error of one hook.
pub struct Fault<'a> {
    pub finding: &'a Finding,
    /// `None` where the error keeps hooks from being read at all.
    pub hook: Option<&'a Rc<Hook>>,
    /// That of all the hook's errors together.
    pub impact: Impact,
}

/// The errors that the machine has.
pub fn open_faults<'a>(local: &LocalContext, status: &'a StatusReport) -> Vec<Fault<'a>> {
    let mut by_file = HashMap::<&Path, Vec<_>>::default();
    for listed in status.hooks() {
        let path = &listed.hook.document().path;
        by_file.entry(path).or_default().push(listed.hook);
    }
    let mut faults = Vec::new();
    let mut rejected_files = HashSet::default();
    for finding in status.findings().filter(|finding| finding.is_error()) {
        if let Some(hook) = &finding.hook {
            faults.push(Fault::new(finding, Some(hook)));
            continue;
        }
        let file = finding.location.file.as_path();
        let in_file = by_file.get(file).map_or(&[][..], Vec::as_slice);
        // A file that the host rejects loses all its hooks, which are counted against its first error.
        let is_first = rejected_files.insert((finding.host, file));
        let is_hit = |hook: &&&Rc<Hook>| {
            hook.host == finding.host
                && (hook.entry.span.contains(&finding.location.span.start)
                    || (is_first && hook.load_state == LoadState::Rejected))
        };
        let before = faults.len();
        let hit = in_file.iter().filter(is_hit);
        faults.extend(hit.map(|hook| Fault::new(finding, Some(hook))));
        if faults.len() == before {
            faults.push(Fault::new(finding, None));
        }
    }
    add_impacts(local, status, &mut faults);
    for fault in &mut faults {
        if fault
            .hook
            .is_some_and(|hook| is_seen_to_block(status, hook))
        {
            fault.impact = Impact::BlocksByAccident;
        }
    }
    faults
}

/// The errors that the hooks which now run had before their repair.
pub fn cured_faults<'a>(local: &LocalContext, patched: &'a PatchResult) -> Vec<Fault<'a>> {
    let mut by_hook = HashMap::<_, Vec<_>>::default();
    let mut by_file = HashMap::default();
    for finding in patched.repaired.iter().filter(|it| it.is_error()) {
        match &finding.hook {
            Some(hook) => {
                by_hook.entry(&hook.id).or_default().push(finding);
                by_file.entry(finding.declaring_file()).or_insert(finding);
            }
            None => drop(by_file.insert(finding.declaring_file(), finding)),
        }
    }
    let mut faults = Vec::new();
    // Nothing is said to run on a host that was not measured.
    for hook in patched
        .now_running
        .iter()
        .filter(|it| it.host.is_measured())
    {
        // A hook with no repair of its own runs because its file, or a script that it shares, was repaired.
        let of_file = by_file.get(hook.document().path.as_path());
        let findings = match by_hook.get(&hook.id) {
            Some(own) => own.as_slice(),
            None => of_file.map_or(&[][..], std::slice::from_ref),
        };
        faults.extend(findings.iter().map(|it| Fault::new(it, Some(hook))));
    }
    add_impacts(local, &patched.status, &mut faults);
    faults
}

impl<'a> Fault<'a> {
    pub fn new(finding: &'a Finding, hook: Option<&'a Rc<Hook>>) -> Self {
        Self {
            finding,
            hook,
            impact: Impact::Other,
        }
    }
}

fn add_impacts(local: &LocalContext, status: &StatusReport, faults: &mut [Fault]) {
    for (host, checked) in &status.hosts {
        let mut hooks = Vec::new();
        let mut errors = ErrorsByHook::default();
        for fault in faults.iter() {
            if let Some(hook) = fault.hook.filter(|hook| hook.host == host.name()) {
                let own = errors.entry(Rc::as_ptr(hook)).or_default();
                if own.is_empty() {
                    hooks.push(Rc::clone(hook));
                }
                own.push(fault.finding);
            }
        }
        if hooks.is_empty() {
            continue;
        }
        let context = HostContext {
            host: *host,
            inventory: &checked.inventory,
            target: &local.target_for(&checked.inventory),
            files: &local.files,
        };
        let impacts = rules::assess_impact(context, &hooks, &errors);
        for fault in faults.iter_mut() {
            if let Some(impact) = fault.hook.and_then(|hook| impacts.get(&Rc::as_ptr(hook))) {
                fault.impact = *impact;
            }
        }
    }
}

fn is_seen_to_block(status: &StatusReport, hook: &Rc<Hook>) -> bool {
    let record = status.record(hook).filter(|record| record.is_failing());
    let failure = record.and_then(|record| record.failure.as_ref());
    failure.is_some_and(|failure| {
        let can_block = hook.known_event().is_some_and(|event| event.can_block);
        let is_block = matches!(
            failure.result,
            RunResult::BlockedByAccident | RunResult::Looped
        );
        can_block && (is_block || hook.fails_closed())
    })
}
