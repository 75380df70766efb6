//! An entry that the host's schema refuses, or that it takes and cannot start.

use super::{Scene, rule};
use crate::finding::Finding;
use crate::hook::DefectKind;

rule!("invalid-entry", Error, "A hook is not written in the shape that the host accepts");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    [DefectKind::InvalidEntry, DefectKind::Unstartable]
        .map(|kind| scene.defects(&RULE, kind, RULE.severity))
        .concat()
}
