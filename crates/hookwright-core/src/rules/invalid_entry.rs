//! An entry that the host's schema refuses, or that it takes and cannot start.

use std::rc::Rc;

use hookwright_protocol::keys::entry;

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::{ConfigFaultKind, Finding, Hook, Severity, Unattended};

rule! {
    id: "invalid-entry",
    severity: Error,
    summary: "A hook is not written in the shape that the host accepts",
    unattended: Unattended::KeepingMatcherAndTimeout,
    has_safe_fix: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = [ConfigFaultKind::InvalidEntry, ConfigFaultKind::Unstartable]
        .map(|kind| context.config_fault_findings(&RULE, kind, RULE.severity))
        .concat();
    findings.extend(context.config_fault_findings(
        &RULE,
        ConfigFaultKind::InvalidSetting,
        Severity::Warning,
    ));
    findings.extend(
        context
            .declared
            .iter()
            .filter_map(|hook| check_handler_type(context, hook)),
    );
    findings
}

fn check_handler_type(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let unsupported = context.host.unsupported_handler(hook)?;
    let message = format!(
        "{} does not run a hook of type `{}` on {}: {}.",
        context.host.display_name(),
        hook.handler_type(),
        hook.event,
        unsupported.reason
    );
    let finding = Finding::for_hook(
        &RULE,
        hook,
        hook.location(&hook.entry.get(entry::TYPE)?.span),
        message,
    );
    Some(
        finding
            .with_advice("Use a hook of type `command` instead.")
            .cap_severity_if(Severity::Warning, !unsupported.is_certain),
    )
}
