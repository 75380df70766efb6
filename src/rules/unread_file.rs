//! Hooks that the host never gets to.

use super::{Scene, rule};
use crate::finding::{Finding, Severity};
use crate::hook::DefectKind;

rule!("unread-file", Error, "Hooks lie where the host does not read them, or are switched off");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let unread = scene.defects(&RULE, DefectKind::Unread, RULE.severity);
    [unread, scene.defects(&RULE, DefectKind::SwitchedOff, Severity::Warning)].concat()
}
