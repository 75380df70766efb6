//! Hooks that the user has switched off with `disable`.

use std::rc::Rc;

use super::declaration::rule;
use crate::hosts::HostContext;
use crate::model::{
    Finding, Hook, LauncherNeeds, LoadState, Repair, RepairAction, Severity, Unattended,
};
use crate::repair::UserChoices;

rule! {
    id: "disabled-hook",
    severity: Warning,
    summary: "A hook that you disabled runs again, after an update of its plugin",
    unattended: Unattended::Allowed,
    is_upkeep: true,
}

/// Adds a finding for each disabled hook that is on. The findings of hooks that are off become notes.
pub fn check_disabled_hooks(
    host_context: HostContext,
    choices: &UserChoices,
    findings: &mut Vec<Finding>,
) {
    let disabled = &choices.disabled;
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.rule.applies_when_off)
    {
        let Some(hook) = &finding.hook else { continue };
        if hook.is_switched_off() && (disabled.contains(&hook.id) || !finding.is_silenced) {
            finding.severity = Severity::Note;
            finding.repairs.clear();
            finding.is_silenced = false;
        }
    }
    let is_on =
        |hook: &&Rc<Hook>| hook.load_state != LoadState::Disabled && !hook.is_switched_off();
    for hook in host_context
        .inventory
        .hooks
        .iter()
        .filter(|hook| disabled.contains(&hook.id))
        .filter(is_on)
    {
        // Repairing its scripts first would be work for nothing.
        findings.retain(|finding| {
            finding
                .hook
                .as_ref()
                .is_none_or(|own| !Rc::ptr_eq(own, hook))
        });
        let off = Repair::silence(LauncherNeeds {
            off: true,
            ..LauncherNeeds::default()
        });
        let finding = Finding::for_hook(
            &RULE,
            hook,
            hook.location(&hook.entry.span),
            "You disabled this hook, and it is on.",
        );
        let finding = finding
            .with_advice(format!("To let it run: hookwright enable {}", hook.id))
            .with_repair(Some(off));
        findings.push(Finding {
            systems: vec![host_context.target.name()],
            ..finding
        });
    }
    // An intercept goes by the command, so it also switches off a hook that was given that command later.
    for hook in &host_context.inventory.hooks {
        if hook.is_intercepted() && hook.is_switched_off() && !disabled.contains(&hook.id) {
            let message = "This hook is off, because it has the command of one that you disabled.";
            let finding = Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message)
                .with_advice("Switch both on.")
                .with_repair(Some(RepairAction::SwitchOn));
            findings.push(Finding {
                systems: vec![host_context.target.name()],
                ..finding
            });
        }
    }
    // A hook that replaces a disabled one may as well be a new guard, so only the user can say whether it is to be off.
    for (gone, hook) in choices.possible_replacements(host_context.inventory) {
        let message = format!(
            "You disabled {gone}, which is gone, and {} runs in its place.",
            hook.id
        );
        let advice = format!(
            "To switch it off: hookwright disable {0}. To let it run: hookwright enable {0}",
            hook.id
        );
        let finding = Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message)
            .with_advice(advice);
        findings.push(Finding {
            systems: vec![host_context.target.name()],
            ..finding
        });
    }
}
