//! `check`: judges an author's packages on described machines, with the rules that `status` uses.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwright_core::fs::{Files, StagedChange};
use hookwright_core::model::{Finding, Severity};
use hookwright_core::repair::{AtomicWriter, WriteError, commit};
use hookwright_core::rules::UNREAD_FILE;
use hookwright_core::target::System;
use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use super::causes::{Cause, group_by_cause, group_by_place};
use super::fix_policy::needs_unsafe_fixes;
use super::inputs::{CheckInputs, collect_inputs};
use super::merge::{CappedFindings, is_same_finding};
use super::options::{CheckOptions, FixMode};
use super::package_group::Fixes;

#[derive(Default)]
pub struct CheckResult {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub systems: Vec<System>,
    /// What is wrong with the files as they now are on disk, by file and position.
    pub findings: Vec<Finding>,
    pub waived: usize,
    /// What was repaired, or in a dry run would be.
    pub fixed: Vec<Finding>,
    pub changes: BTreeMap<PathBuf, StagedChange>,
    pub refusals: Vec<WriteError>,
}

impl CheckResult {
    pub fn causes(&self) -> Vec<Cause<'_>> {
        group_by_cause(&self.findings)
    }

    /// How many causes are left for want of `--unsafe-fixes`.
    pub fn unsafe_fix_count(&self) -> usize {
        let waits = |cause: &&Cause<'_>| {
            cause.severity() > Severity::Note && cause.findings().any(needs_unsafe_fixes)
        };
        self.causes().iter().filter(waits).count()
    }

    /// Withdraws the offer of fixes that have been tried and taken back.
    fn without_rolled_back_fixes(mut self, rolled_back: &[Finding]) -> Self {
        for finding in self
            .findings
            .iter_mut()
            .filter(|finding| finding.is_repairable())
        {
            if let Some(tried) = rolled_back
                .iter()
                .find(|other| is_same_finding(finding, other))
            {
                finding.repairs.clear();
                finding.obstacle.clone_from(&tried.obstacle);
            }
        }
        self
    }

    /// Says on each finding whose fix could not be staged why that was.
    fn with_staging_obstacles(mut self, unstaged: &[Finding]) -> Self {
        for finding in &mut self.findings {
            if finding.is_repairable()
                && let Some(tried) = unstaged
                    .iter()
                    .find(|tried| is_same_finding(finding, tried))
            {
                finding.repairs.clone_from(&tried.repairs);
                finding.obstacle.clone_from(&tried.obstacle);
            }
        }
        self
    }
}

pub fn check(options: &CheckOptions) -> anyhow::Result<CheckResult> {
    let files = Files::default();
    let inputs = collect_inputs(options, &files)?;
    let before = run_rules(&inputs, &files)?;
    if options.fix_mode == FixMode::Off {
        return Ok(before);
    }
    // Only a dry run needs these findings again. A real run checks the files anew once it has changed them.
    let before = (options.fix_mode == FixMode::DryRun).then_some(before);
    let mut fixes = Fixes::default();
    for group in &inputs.groups {
        // The rest is left to the next run, so that every fix that is made is also listed.
        if !fixes.made.is_full() {
            group.fix(&files, &mut fixes);
        }
    }
    let (fixed, _) = fixes.made.finish();
    let (rolled_back, _) = fixes.rolled_back.finish();
    let (unstaged, _) = fixes.unstaged.finish();
    let mut changes = files.changes();
    if let Some(before) = before {
        return Ok(CheckResult {
            fixed,
            changes,
            ..before
                .without_rolled_back_fixes(&rolled_back)
                .with_staging_obstacles(&unstaged)
        });
    }
    let refusals = commit(&AtomicWriter::default(), &changes);
    changes.retain(|path, _| refusals.iter().all(|refusal| refusal.path != *path));
    drop((inputs, files));
    let files = Files::default();
    let after = run_rules(&collect_inputs(options, &files)?, &files)?
        .without_rolled_back_fixes(&rolled_back)
        .with_staging_obstacles(&unstaged);
    let is_left = |old: &Finding| after.findings.iter().any(|new| is_same_finding(old, new));
    let fixed = fixed
        .into_iter()
        .filter(|finding| refusals.is_empty() || !is_left(finding))
        .collect();
    Ok(CheckResult {
        fixed,
        changes,
        refusals,
        ..after
    })
}

fn run_rules(inputs: &CheckInputs, files: &Files) -> anyhow::Result<CheckResult> {
    let mut result = CheckResult::default();
    let mut found = CappedFindings::default();
    let mut waived = CappedFindings::default();
    let mut paths_with_hooks = Vec::new();
    for group in &inputs.groups {
        let summary = group.collect_findings(files, &mut found, &mut waived);
        if summary.hooks > 0 || summary.has_findings {
            paths_with_hooks.push(group.path_indexes.as_slice());
        }
        result.hooks += summary.hooks;
        result.hosts.extend(summary.hosts);
        result
            .systems
            .extend(group.machines.iter().map(|machine| machine.system));
    }
    inputs.ensure_each_path_has_hooks(&paths_with_hooks.concat())?;
    for finding in inputs.notes.iter().cloned().chain(inputs.unused_waivers()) {
        found.push(finding);
    }
    let (mut findings, left_out) = found.finish();
    let (waived, more_waived) = waived.finish();
    if left_out > 0
        && let Some(last) = findings.last()
    {
        let message = format!(
            "Only the gravest {} findings are shown. There are up to {left_out} more.",
            findings.len()
        );
        let location = Location {
            span: last.location.span.end..last.location.span.end,
            ..last.location.clone()
        };
        let finding = Finding::for_file(UNREAD_FILE, location, message)
            .with_advice("Check fewer folders at a time.");
        findings.push(finding.cap_severity(Severity::Warning));
    }
    result.hosts.sort();
    result.hosts.dedup();
    result.systems.sort();
    result.systems.dedup();
    Ok(CheckResult {
        findings,
        waived: group_by_place(&waived).len() + more_waived,
        ..result
    })
}
