//! Hooks that the user has switched off with `disable`.

use std::rc::Rc;

use super::rule;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, LauncherNeeds, LoadState, Repair, Severity, Unattended};
use crate::repair::UserChoices;

rule! {
    id: "disabled-hook",
    severity: Warning,
    summary: "A hook that you disabled runs again, after an update of its plugin",
    unattended: Unattended::Allowed,
    is_upkeep: true,
}

/// Adds a finding for each disabled hook that is on. What is wrong with the others harms nobody.
pub fn check_disabled_hooks(site: HostContext, choices: &UserChoices, findings: &mut Vec<Finding>) {
    let disabled = &choices.disabled;
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.rule.applies_when_off)
    {
        let Some(hook) = &finding.hook else { continue };
        if (disabled.contains(&hook.id) && hook.is_switched_off())
            || (hook.is_switched_off() && !finding.is_silenced)
        {
            (finding.severity, finding.repairs, finding.is_silenced) =
                (Severity::Note, Vec::new(), false);
        }
    }
    let is_on =
        |hook: &&Rc<Hook>| hook.load_state != LoadState::Disabled && !hook.is_switched_off();
    for hook in site
        .inventory
        .hooks
        .iter()
        .filter(|hook| disabled.contains(&hook.id))
        .filter(is_on)
    {
        // Mending its scripts first would be work for nothing.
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
            hook.location(&hook.handler.span),
            "You disabled this hook, and it is on.",
        );
        let finding = finding
            .with_advice(format!("To let it run: hookwright enable {}", hook.id))
            .with_repair(Some(off));
        findings.push(Finding {
            systems: vec![site.target.name()],
            ..finding
        });
    }
    // It may as well be a new guard, so only the user can say whether it is to be off.
    for (gone, hook) in choices.possible_replacements(site.inventory) {
        let message = format!(
            "You disabled {gone}, which is gone, and {} runs in its place.",
            hook.id
        );
        let advice = format!(
            "To switch it off: hookwright disable {0}. To let it run: hookwright enable {0}",
            hook.id
        );
        let finding = Finding::for_hook(&RULE, hook, hook.location(&hook.handler.span), message)
            .with_advice(advice);
        findings.push(Finding {
            systems: vec![site.target.name()],
            ..finding
        });
    }
}
