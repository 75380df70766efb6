//! A configuration file that does not parse.

use super::{RuleContext, rule};
use crate::model::{ConfigFaultKind, Finding};

rule!(
    "invalid-json",
    Error,
    "A slip of syntax loses every hook in the file"
);

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene.config_fault_findings(&RULE, ConfigFaultKind::InvalidJson, RULE.severity)
}
