//! Makes one finding of those that several systems, or several hooks of one script, have alike.

use std::cmp::Reverse;
use std::ffi::OsStr;

use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules::drop_largest_texts;
use hookwright_core::target::System;
use hookwright_protocol::HostName;

const MAX_FINDINGS: usize = 10_000;
const MAX_NEW_TEXT: usize = 4 << 20;

/// Findings, of which only the gravest are kept once there are too many to hold.
#[derive(Default)]
pub(super) struct CappedFindings {
    findings: Vec<Finding>,
    /// How many were left out, some perhaps once for each system.
    omitted: usize,
    /// The bytes of text that have come in since the largest texts were last dropped.
    new_text: usize,
}

impl CappedFindings {
    pub fn push(&mut self, finding: Finding) {
        if self
            .findings
            .last()
            .is_none_or(|last| last.location.file != finding.location.file)
        {
            self.new_text += finding.location.text.len();
        }
        self.findings.push(finding);
        if self.new_text > MAX_NEW_TEXT {
            drop_largest_texts(&mut self.findings);
            self.new_text = 0;
        }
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
        if self.findings.len() > MAX_FINDINGS {
            self.findings
                .sort_by_key(|finding| Reverse(finding.severity));
            self.omitted += self.findings.drain(MAX_FINDINGS..).len();
        }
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
            if !kept.is_repairable() {
                kept.repairs.append(&mut later.repairs);
            }
        }
        is_same
    });
    findings
}
