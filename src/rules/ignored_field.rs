//! A field that this host passes over in silence.

use super::{Scene, rule};
use crate::finding::{Finding, Severity};
use crate::hook::DefectKind;

rule!(
    "ignored-field",
    Warning,
    "The host ignores a field of the hook"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let ignored = scene.defects(&RULE, DefectKind::IgnoredField, RULE.severity);
    [
        ignored,
        scene.defects(&RULE, DefectKind::IgnoredArguments, Severity::Error),
    ]
    .concat()
}
