//! Hooks that the host never gets to.

use std::path::Path;
use std::rc::Rc;

use super::context::{AnalysedHook, RuleContext};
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
    // `status` names such code with each hook's state.
    if context.is_for_author() {
        findings.extend(
            context
                .analysed_hooks()
                .filter_map(|analysed_hook| check_code(context, analysed_hook)),
        );
    }
    findings
}

fn check_code(context: &RuleContext, analysed_hook: AnalysedHook) -> Option<Finding> {
    let (hook, unread) = (
        analysed_hook.hook,
        analysed_hook.behaviour().unparsed.first()?,
    );
    if context
        .truncated_hooks
        .iter()
        .any(|truncated| Rc::ptr_eq(truncated, hook))
    {
        return None;
    }
    let name = unread.path.as_deref().and_then(Path::file_name);
    let name = name.map_or("The code in this command".into(), |name| {
        name.to_string_lossy()
    });
    let message = format!("{name} is not checked to its end: {}.", unread.reason);
    let finding = Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message);
    Some(finding.cap_severity(Severity::Note))
}
