//! A configuration file that does not parse.

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::{ConfigFaultKind, Finding, Unattended};

rule! {
    id: "invalid-json",
    severity: Error,
    summary: "A slip of syntax loses every hook in the file",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.config_fault_findings(&RULE, ConfigFaultKind::InvalidJson, RULE.severity)
}
