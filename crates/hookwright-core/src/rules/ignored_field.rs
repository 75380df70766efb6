//! A field that this host passes over in silence.

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::{ConfigFaultKind, Finding, InSharedFile, Severity, Unattended};

rule! {
    id: "ignored-field",
    severity: Warning,
    summary: "The host ignores a field of the hook",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    in_shared_file: InSharedFile::DropIfOtherHostReadsField,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let ignored =
        context.config_fault_findings(&RULE, ConfigFaultKind::IgnoredField, RULE.severity);
    [
        ignored,
        context.config_fault_findings(&RULE, ConfigFaultKind::IgnoredArguments, Severity::Error),
    ]
    .concat()
}
