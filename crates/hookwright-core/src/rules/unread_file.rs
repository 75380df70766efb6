//! Hooks that the host never gets to.

use super::{RuleContext, rule};
use crate::model::{ConfigFaultKind, Finding, Severity, Unattended};

rule! {
    id: "unread-file",
    severity: Error,
    summary: "Hooks lie where the host does not read them, or are switched off",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings =
        scene.config_fault_findings(&RULE, ConfigFaultKind::NotLoaded, Severity::Error);
    findings.extend(scene.config_fault_findings(
        &RULE,
        ConfigFaultKind::SwitchedOff,
        Severity::Warning,
    ));
    findings.extend(scene.truncated_hooks.iter().map(|hook| {
        let message =
            "This hook is past hookwright's limits on size and nesting, so it is not checked to its end.";
        Finding::for_hook(&RULE, hook, hook.location(&hook.handler.span), message).cap_severity_if(Severity::Warning, true)
    }));
    findings
}
