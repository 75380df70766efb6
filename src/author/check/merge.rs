//! Makes one finding of those that several systems, or several hooks of one script, have alike.

use std::cmp::Reverse;
use std::ffi::OsStr;

use hookwright_run::entry::HostName;

use crate::finding::{Finding, Severity};
use crate::machine::System;

fn key(finding: &Finding) -> ((&OsStr, usize), Reverse<Severity>, &str, HostName, &str) {
    (finding.place.order(), Reverse(finding.severity), finding.rule.id, finding.host, &finding.message)
}

pub(super) fn is_same(one: &Finding, other: &Finding) -> bool {
    key(one) == key(other)
}

/// By file and position.
pub(super) fn merge(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|one, other| key(one).cmp(&key(other)));
    findings.dedup_by(|later, kept| {
        let is_same = is_same(later, kept);
        if is_same {
            let bites = |name: &&str| kept.systems.contains(name) || later.systems.contains(name);
            kept.systems = System::ALL.map(System::as_str).into_iter().filter(bites).collect();
            kept.repairs.append(&mut later.repairs);
        }
        is_same
    });
    findings
}
