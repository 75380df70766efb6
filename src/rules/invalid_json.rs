//! A configuration file that does not parse.

use super::{RuleContext, rule};
use crate::finding::Finding;
use crate::hook::ConfigFaultKind;

rule!(
    "invalid-json",
    Error,
    "A slip of syntax loses every hook in the file"
);

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene.config_fault_findings(&RULE, ConfigFaultKind::InvalidJson, RULE.severity)
}
