//! `check`: judges an author's packages on described machines, with the rules that `status` uses.

mod folder;
mod gather;
mod merge;
mod sharing;
mod waivers;

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwright_run::entry::HostName;

use self::gather::Gathered;
use crate::files::{Change, Files};
use crate::finding::{Finding, Severity};
use crate::machine::System;
use crate::repair::{Refusal, Writer, commit};

pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Empty for those of `hookwright.toml`, or else the usual ones.
    pub systems: Vec<System>,
    /// Empty for those of `hookwright.toml`, or else those that each file is written for.
    pub hosts: Vec<HostName>,
    pub fixing: Fixing,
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
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub fn check(request: &Request) -> anyhow::Result<Checked> {
    let files = Files::default();
    let gathered = gather::gather(request, &files)?;
    let before = judge(&gathered, &files)?;
    if request.fixing == Fixing::No {
        return Ok(before);
    }
    let fixed = merge::merge(gathered.folders.iter().flat_map(|folder| folder.fix(&files)).collect());
    let mut changes = files.changes();
    if request.fixing == Fixing::DryRun || changes.is_empty() {
        return Ok(Checked { fixed, changes, ..before });
    }
    let refusals = commit(&Writer::default(), &changes);
    changes.retain(|path, _| refusals.iter().all(|refusal| refusal.path != *path));
    let files = Files::default();
    let after = judge(&gather::gather(request, &files)?, &files)?;
    let is_left = |old: &Finding| after.findings.iter().any(|new| merge::is_same(old, new));
    let fixed = fixed.into_iter().filter(|finding| refusals.is_empty() || !is_left(finding)).collect();
    Ok(Checked { fixed, changes, refusals, ..after })
}

fn judge(gathered: &Gathered, files: &Files) -> anyhow::Result<Checked> {
    let mut checked = Checked::default();
    let (mut findings, mut waived, mut holding) = (gathered.notes.clone(), Vec::new(), Vec::new());
    for folder in &gathered.folders {
        let judged = folder.judge(files);
        if judged.hooks > 0 || !judged.findings.is_empty() {
            holding.push(folder.origins.as_slice());
        }
        checked.hooks += judged.hooks;
        checked.hosts.extend(judged.hosts);
        checked.systems.extend(folder.machines.iter().map(|machine| machine.system));
        for finding in judged.findings {
            if folder.waives(&finding) { waived.push(finding) } else { findings.push(finding) }
        }
    }
    gathered.ensure_hooks(&holding.concat())?;
    findings.extend(gathered.unused_waivers());
    checked.hosts.sort();
    checked.hosts.dedup();
    checked.systems.sort();
    checked.systems.dedup();
    Ok(Checked { findings: merge::merge(findings), waived: merge::merge(waived).len(), ..checked })
}
