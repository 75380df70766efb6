//! A configuration file that does not parse.

use super::{Scene, rule};
use crate::finding::Finding;
use crate::hook::DefectKind;

rule!(
    "invalid-json",
    Error,
    "A slip of syntax loses every hook in the file"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene.defects(&RULE, DefectKind::InvalidJson, RULE.severity)
}
