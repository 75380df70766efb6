//! A configuration file that does not parse.

use super::{RuleContext, rule};
use crate::model::{ConfigFaultKind, Finding, Unattended};

rule! {
    id: "invalid-json",
    severity: Error,
    summary: "A slip of syntax loses every hook in the file",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene.config_fault_findings(&RULE, ConfigFaultKind::InvalidJson, RULE.severity)
}
