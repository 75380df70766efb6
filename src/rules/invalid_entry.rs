//! An entry that the host's schema refuses, or that it takes and cannot start.

use std::rc::Rc;

use super::{Scene, rule};
use crate::finding::{Finding, Severity};
use crate::hook::{DefectKind, Hook};

rule!(
    "invalid-entry",
    Error,
    "A hook is not written in the shape that the host accepts"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = [DefectKind::InvalidEntry, DefectKind::Unstartable]
        .map(|kind| scene.defects(&RULE, kind, RULE.severity))
        .concat();
    findings.extend(scene.defects(&RULE, DefectKind::InvalidSetting, Severity::Warning));
    findings.extend(
        scene
            .declared
            .iter()
            .filter_map(|hook| unsupported_type(scene, hook)),
    );
    findings
}

fn unsupported_type(scene: &Scene, hook: &Rc<Hook>) -> Option<Finding> {
    let unsupported = scene.host.unsupported(hook)?;
    let message = format!(
        "{} does not run a hook of type `{}` on {}: {}.",
        scene.host.title(),
        hook.kind(),
        hook.event,
        unsupported.why
    );
    let finding = Finding::of_hook(
        &RULE,
        hook,
        hook.place(&hook.handler.get("type")?.span),
        message,
    );
    Some(
        finding
            .advise("Use a hook of type `command` instead.")
            .only(Severity::Warning, !unsupported.is_certain),
    )
}
