//! A field that this host passes over in silence.

use super::{RuleContext, rule};
use crate::finding::{Finding, Severity};
use crate::hook::ConfigFaultKind;

rule!(
    "ignored-field",
    Warning,
    "The host ignores a field of the hook"
);

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let ignored = scene.config_fault_findings(&RULE, ConfigFaultKind::IgnoredField, RULE.severity);
    [
        ignored,
        scene.config_fault_findings(&RULE, ConfigFaultKind::IgnoredArguments, Severity::Error),
    ]
    .concat()
}
