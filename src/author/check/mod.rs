//! `check`: judges an author's packages on described machines, with the rules that `status` uses.

mod fixable;
mod folder;
mod gather;
mod merge;
mod sharing;
mod unused;
mod waivers;

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwright_run::entry::HostName;

use self::fixable::NEEDS_UNSAFE;
use self::folder::Fixes;
use self::gather::Gathered;
use self::merge::Kept;
use crate::document::Place;
use crate::files::{Change, Files};
use crate::finding::{Finding, Severity};
use crate::machine::System;
use crate::repair::{LOSES_HOOK, Refusal, Writer, commit};
use crate::rules::UNREAD_FILE;

pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Empty for those of `hookwright.toml`, or else the usual ones.
    pub systems: Vec<System>,
    /// Empty for those of `hookwright.toml`, or else those that each file is written for.
    pub hosts: Vec<HostName>,
    pub fixing: Fixing,
    /// Whether a fix may edit a script's code.
    pub has_unsafe_fixes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fixing {
    No,
    DryRun,
    Yes,
}

#[derive(Default)]
pub struct Checked {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub systems: Vec<System>,
    /// What is wrong with the files as they now are on disk, by file and position.
    pub findings: Vec<Finding>,
    pub waived: usize,
    /// What was mended, or in a dry run would be.
    pub fixed: Vec<Finding>,
    pub changes: BTreeMap<PathBuf, Change>,
    pub refusals: Vec<Refusal>,
}

impl Checked {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// How many findings are left for want of `--unsafe-fixes`.
    pub fn unsafe_fixes(&self) -> usize {
        let is_left =
            |it: &&Finding| !it.is_repairable() && it.obstacle.as_deref() == Some(NEEDS_UNSAFE);
        self.findings
            .iter()
            .filter(|it| it.severity > Severity::Note)
            .filter(is_left)
            .count()
    }

    /// Withdraws the offer of fixes that have been tried and taken back.
    fn without_fixes_of(mut self, taken_back: &[Finding]) -> Self {
        for finding in self.findings.iter_mut().filter(|it| it.is_repairable()) {
            if taken_back
                .iter()
                .any(|other| merge::is_same(finding, other))
            {
                (finding.repairs, finding.obstacle) = (Vec::new(), Some(LOSES_HOOK.into()));
            }
        }
        self
    }
}

pub fn check(request: &Request) -> anyhow::Result<Checked> {
    let files = Files::default();
    let gathered = gather::gather(request, &files)?;
    let before = judge(&gathered, &files)?;
    if request.fixing == Fixing::No {
        return Ok(before);
    }
    // What is judged of the files as they were is needed again only if they stay so.
    let before = (request.fixing == Fixing::DryRun).then_some(before);
    let mut fixes = Fixes::default();
    for folder in &gathered.folders {
        // The rest is left to the next run, so that every fix that is made is also listed.
        if !fixes.made.is_full() {
            folder.fix(&files, &mut fixes);
        }
    }
    let (fixed, taken_back) = (fixes.made.finish().0, fixes.taken_back.finish().0);
    let mut changes = files.changes();
    if let Some(before) = before {
        return Ok(Checked {
            fixed,
            changes,
            ..before.without_fixes_of(&taken_back)
        });
    }
    let refusals = commit(&Writer::default(), &changes);
    changes.retain(|path, _| refusals.iter().all(|refusal| refusal.path != *path));
    drop((gathered, files));
    let files = Files::default();
    let after = judge(&gather::gather(request, &files)?, &files)?.without_fixes_of(&taken_back);
    let is_left = |old: &Finding| after.findings.iter().any(|new| merge::is_same(old, new));
    let fixed = fixed
        .into_iter()
        .filter(|finding| refusals.is_empty() || !is_left(finding))
        .collect();
    Ok(Checked {
        fixed,
        changes,
        refusals,
        ..after
    })
}

fn judge(gathered: &Gathered, files: &Files) -> anyhow::Result<Checked> {
    let mut checked = Checked::default();
    let (mut found, mut waived, mut holding) = (Kept::default(), Kept::default(), Vec::new());
    for folder in &gathered.folders {
        let judged = folder.judge(files, &mut found, &mut waived);
        if judged.hooks > 0 || judged.has_findings {
            holding.push(folder.origins.as_slice());
        }
        checked.hooks += judged.hooks;
        checked.hosts.extend(judged.hosts);
        checked
            .systems
            .extend(folder.machines.iter().map(|machine| machine.system));
    }
    gathered.ensure_hooks(&holding.concat())?;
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
        let place = Place {
            span: last.place.span.end..last.place.span.end,
            ..last.place.clone()
        };
        let finding =
            Finding::of_file(UNREAD_FILE, place, message).advise("Check fewer folders at a time.");
        findings.push(finding.only(Severity::Warning, true));
    }
    checked.hosts.sort();
    checked.hosts.dedup();
    checked.systems.sort();
    checked.systems.dedup();
    Ok(Checked {
        findings,
        waived: waived.len() + more_waived,
        ..checked
    })
}
