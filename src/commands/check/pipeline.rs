//! `check`: judges an author's packages on described machines, with the rules that `status` uses.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwright_core::fs::{Files, StagedChange};
use hookwright_core::model::{Finding, Severity};
use hookwright_core::repair::{AtomicWriter, HOOK_LOSS_OBSTACLE, WriteError, commit};
use hookwright_core::rules::UNREAD_FILE;
use hookwright_core::target::System;
use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use super::fix_policy::needs_unsafe_fixes;
use super::inputs::CheckInputs;
use super::merge::CappedFindings;
use super::package_group::Fixes;

pub struct CheckOptions {
    pub paths: Vec<PathBuf>,
    /// Empty for those of `hookwright.toml`, or else the usual ones.
    pub systems: Vec<System>,
    /// Empty for those of `hookwright.toml`, or else those that each file is written for.
    pub hosts: Vec<HostName>,
    pub fix_mode: FixMode,
    /// Whether a fix may edit a script's code.
    pub allows_unsafe_fixes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixMode {
    Off,
    DryRun,
    Apply,
}

#[derive(Default)]
pub struct CheckResult {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub systems: Vec<System>,
    /// What is wrong with the files as they now are on disk, by file and position.
    pub findings: Vec<Finding>,
    pub waived: usize,
    /// What was mended, or in a dry run would be.
    pub fixed: Vec<Finding>,
    pub changes: BTreeMap<PathBuf, StagedChange>,
    pub refusals: Vec<WriteError>,
}

impl CheckResult {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// How many findings are left for want of `--unsafe-fixes`.
    pub fn unsafe_fix_count(&self) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity > Severity::Note && needs_unsafe_fixes(finding))
            .count()
    }

    /// Withdraws the offer of fixes that have been tried and taken back.
    fn without_rolled_back_fixes(mut self, taken_back: &[Finding]) -> Self {
        for finding in self.findings.iter_mut().filter(|it| it.is_repairable()) {
            if taken_back
                .iter()
                .any(|other| super::merge::is_same_finding(finding, other))
            {
                (finding.repairs, finding.obstacle) = (Vec::new(), Some(HOOK_LOSS_OBSTACLE.into()));
            }
        }
        self
    }
}

pub fn check(request: &CheckOptions) -> anyhow::Result<CheckResult> {
    let files = Files::default();
    let gathered = super::inputs::collect_inputs(request, &files)?;
    let before = run_rules(&gathered, &files)?;
    if request.fix_mode == FixMode::Off {
        return Ok(before);
    }
    // What is judged of the files as they were is needed again only if they stay so.
    let before = (request.fix_mode == FixMode::DryRun).then_some(before);
    let mut fixes = Fixes::default();
    for folder in &gathered.groups {
        // The rest is left to the next run, so that every fix that is made is also listed.
        if !fixes.made.is_full() {
            folder.fix(&files, &mut fixes);
        }
    }
    let (fixed, taken_back) = (fixes.made.finish().0, fixes.rolled_back.finish().0);
    let mut changes = files.changes();
    if let Some(before) = before {
        return Ok(CheckResult {
            fixed,
            changes,
            ..before.without_rolled_back_fixes(&taken_back)
        });
    }
    let refusals = commit(&AtomicWriter::default(), &changes);
    changes.retain(|path, _| refusals.iter().all(|refusal| refusal.path != *path));
    drop((gathered, files));
    let files = Files::default();
    let after = run_rules(&super::inputs::collect_inputs(request, &files)?, &files)?
        .without_rolled_back_fixes(&taken_back);
    let is_left = |old: &Finding| {
        after
            .findings
            .iter()
            .any(|new| super::merge::is_same_finding(old, new))
    };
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

fn run_rules(gathered: &CheckInputs, files: &Files) -> anyhow::Result<CheckResult> {
    let mut checked = CheckResult::default();
    let (mut found, mut waived, mut holding) = (
        CappedFindings::default(),
        CappedFindings::default(),
        Vec::new(),
    );
    for folder in &gathered.groups {
        let judged = folder.collect_findings(files, &mut found, &mut waived);
        if judged.hooks > 0 || judged.has_findings {
            holding.push(folder.path_indexes.as_slice());
        }
        checked.hooks += judged.hooks;
        checked.hosts.extend(judged.hosts);
        checked
            .systems
            .extend(folder.machines.iter().map(|machine| machine.system));
    }
    gathered.ensure_each_path_has_hooks(&holding.concat())?;
    gathered
        .notes
        .iter()
        .cloned()
        .chain(gathered.unused_waivers())
        .for_each(|finding| found.push(finding));
    let ((mut findings, left_out), (waived, more_waived)) = (found.finish(), waived.finish());
    if let (Some(last), 1..) = (findings.last(), left_out) {
        let message = format!(
            "Only the gravest {} findings are shown. There are up to {left_out} more.",
            findings.len()
        );
        let place = Location {
            span: last.location.span.end..last.location.span.end,
            ..last.location.clone()
        };
        let finding = Finding::for_file(UNREAD_FILE, place, message)
            .with_advice("Check fewer folders at a time.");
        findings.push(finding.cap_severity_if(Severity::Warning, true));
    }
    checked.hosts.sort();
    checked.hosts.dedup();
    checked.systems.sort();
    checked.systems.dedup();
    Ok(CheckResult {
        findings,
        waived: waived.len() + more_waived,
        ..checked
    })
}
