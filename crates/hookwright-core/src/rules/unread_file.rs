//! Hooks that the host never gets to.

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::{ConfigFaultKind, Finding, Severity, Unattended};

rule! {
    id: "unread-file",
    severity: Error,
    summary: "Hooks lie where the host does not read them, or are switched off",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings =
        context.config_fault_findings(&RULE, ConfigFaultKind::NotLoaded, Severity::Error);
    findings.extend(context.config_fault_findings(
        &RULE,
        ConfigFaultKind::SwitchedOff,
        Severity::Warning,
    ));
    for hook in &context.truncated_hooks {
        let message = "This hook is past hookwright's limits on size and nesting, so it is not checked to its end.";
        let finding = Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message);
        findings.push(finding.cap_severity(Severity::Warning));
    }
    findings
}
