//! Makes one finding of those that several systems, or several hooks of one script, have alike.

use std::cmp::Reverse;
use std::ffi::OsStr;

use foldhash::HashMap;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::target::System;
use hookwright_protocol::HostName;

const MAX_FINDINGS: usize = 10_000;
/// This many of a file's gravest findings are kept before any more of another file's.
const SHARE_PER_FILE: usize = 100;

/// Findings, of which only the gravest are kept once there are too many to hold.
#[derive(Default)]
pub(super) struct CappedFindings {
    findings: Vec<Finding>,
    /// How many were left out, some perhaps once for each system.
    omitted: usize,
}

impl CappedFindings {
    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
        if self.findings.len() >= MAX_FINDINGS + MAX_FINDINGS / 5 {
            self.merge_and_truncate();
        }
    }

    pub fn extend(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            self.push(finding);
        }
    }

    pub fn is_full(&self) -> bool {
        self.omitted > 0
    }

    /// The merged findings by file and position, and the number of those that were left out.
    pub fn finish(mut self) -> (Vec<Finding>, usize) {
        self.merge_and_truncate();
        (merge(self.findings), self.omitted)
    }

    fn merge_and_truncate(&mut self) {
        self.findings = merge(std::mem::take(&mut self.findings));
        if self.findings.len() <= MAX_FINDINGS {
            return;
        }
        self.omitted += self.findings.len() - MAX_FINDINGS;
        self.findings
            .sort_by_key(|finding| Reverse(finding.severity));
        let mut counts = HashMap::<_, usize>::default();
        let (mut within_share, surplus): (Vec<_>, Vec<_>) =
            self.findings.drain(..).partition(|finding| {
                let count = counts.entry(finding.location.file.clone()).or_default();
                *count += 1;
                *count <= SHARE_PER_FILE
            });
        within_share.extend(surplus);
        within_share.truncate(MAX_FINDINGS);
        self.findings = within_share;
    }
}

fn merge_key(finding: &Finding) -> ((&OsStr, usize), Reverse<Severity>, &str, HostName, &str) {
    (
        finding.location.sort_key(),
        Reverse(finding.severity),
        finding.rule.id,
        finding.host,
        &finding.message,
    )
}

pub(super) fn is_same_finding(one: &Finding, other: &Finding) -> bool {
    merge_key(one) == merge_key(other)
}

/// By file and position.
fn merge(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|one, other| merge_key(one).cmp(&merge_key(other)));
    findings.dedup_by(|later, kept| {
        let is_same = is_same_finding(later, kept);
        if is_same {
            let is_affected =
                |name: &&str| kept.systems.contains(name) || later.systems.contains(name);
            kept.systems = System::ALL
                .map(System::as_str)
                .into_iter()
                .filter(is_affected)
                .collect();
            kept.other_hooks.extend(later.hook.take());
            kept.other_hooks.append(&mut later.other_hooks);
            if !kept.is_repairable() {
                kept.repairs.append(&mut later.repairs);
            }
        }
        is_same
    });
    for finding in &mut findings {
        let own = finding.hook.as_ref().map(|hook| hook.position());
        let others = &mut finding.other_hooks;
        others.retain(|hook| Some(hook.position()) != own);
        others.sort_by(|one, other| one.position().cmp(&other.position()));
        others.dedup_by(|one, other| one.position() == other.position());
        others.shrink_to_fit();
    }
    findings
}
