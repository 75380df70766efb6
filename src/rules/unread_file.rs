//! Hooks that the host never gets to.

use super::{Scene, rule};
use crate::finding::{Finding, Severity};
use crate::hook::DefectKind;

rule!(
    "unread-file",
    Error,
    "Hooks lie where the host does not read them, or are switched off"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = scene.defects(&RULE, DefectKind::Unread, Severity::Error);
    findings.extend(scene.defects(&RULE, DefectKind::SwitchedOff, Severity::Warning));
    findings.extend(scene.cut_short.iter().map(|hook| {
        let message =
            "This hook is past hookwright's limits on size and nesting, so it is not checked to its end.";
        Finding::of_hook(&RULE, hook, hook.place(&hook.handler.span), message).only(Severity::Warning, true)
    }));
    findings
}
