//! A field that this host passes over in silence.

use super::{RuleContext, rule};
use crate::model::{ConfigFaultKind, Finding, Severity};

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
