//! What a run of the repair engine is for, and so which findings it repairs.

use std::rc::Rc;

use crate::document::{Node, Span};
use crate::finding::{Action, Finding, Rule};
use crate::hook::Hook;
use crate::host::Site;
use crate::repair::{Choices, Reach};
use crate::rules;

/// The rules whose repairs change when a hook fires, or for how long it runs.
const REWIRING_RULES: [&str; 3] = ["unknown-event", "dead-matcher", "timeout-unit"];

pub struct Request {
    pub aim: Aim,
    pub reach: Reach,
    pub is_dry_run: bool,
    /// Says whether the repairs may cost the approval of these hooks. It is asked only if they would.
    pub consents: fn(&[&Rc<Hook>]) -> bool,
}

pub enum Aim {
    Errors,
    /// Only what these rules find, their warnings too.
    Rules(Vec<&'static Rule>),
    /// The errors that may be repaired with nobody watching.
    Healing,
    /// Only switching off the hook with this id.
    Disable(String),
    /// Only switching it on, and repairing it.
    Enable(String),
}

impl Aim {
    /// The choices as they are once this is done.
    pub(super) fn amend(&self, site: Site, choices: &mut Choices) {
        match self {
            Self::Disable(id) if site.inventory.hooks.iter().any(|hook| hook.id == *id) => {
                choices.disabled.insert(id.clone());
            }
            Self::Enable(id) => _ = choices.disabled.remove(id),
            _ => {}
        }
    }

    pub(super) fn judge(&self, site: Site, choices: &Choices) -> Vec<Finding> {
        let mut findings = rules::judge(site);
        rules::heed_disabled(site, &choices.disabled, &mut findings);
        if let Self::Enable(id) = self {
            let off = site.inventory.hooks.iter().filter(|hook| hook.id == *id && hook.is_switched_off());
            findings.extend(off.map(|hook| {
                Finding::of_hook(
                    rules::DISABLED_HOOK,
                    hook,
                    hook.place(&hook.handler.span),
                    "This hook is off.",
                )
                .repair(Some(Action::SwitchOn))
            }));
        }
        findings
    }

    pub(super) fn wants(&self, finding: &Finding, choices: &Choices) -> bool {
        let repair = finding.repairs.first();
        let is_upkeep = finding.rule.id == rules::DISABLED_HOOK.id
            || repair.is_some_and(|it| {
                it.actions.iter().all(|it| matches!(it, Action::InstallLauncher | Action::Remove(_)))
            });
        let is_due = finding.is_error() || is_upkeep;
        let is_of = |id: &str| finding.hook.as_ref().is_some_and(|hook| hook.id == id);
        match self {
            Self::Errors => is_due,
            Self::Rules(rules) => rules.iter().any(|rule| rule.id == finding.rule.id),
            Self::Healing => {
                (is_due && !needs_a_person(finding))
                    || permission(finding).is_some_and(|key| choices.allowed.contains(&key))
            }
            Self::Disable(id) => is_of(id) && is_upkeep,
            Self::Enable(id) => is_of(id) && is_due && repair.is_none_or(|it| !it.silences),
        }
    }
}

/// How the journal remembers a repair that `heal` would not have made by itself. Only a plugin's are remembered:
/// where the user's own file is as it was again, the user made it so.
pub(super) fn permission(finding: &Finding) -> Option<String> {
    let subject = finding.hook.as_ref().map_or(&finding.message, |hook| &hook.id);
    (!is_users_own(finding) && (needs_a_person(finding) || !finding.is_error()))
        .then(|| format!("{} {} {subject}", finding.rule.id, finding.holder.name))
}

fn is_users_own(finding: &Finding) -> bool {
    finding
        .holder
        .plugin
        .as_ref()
        .is_none_or(|plugin| plugin.root.parent().is_some_and(|it| it.ends_with("skills")))
}

/// Such a repair can start hooks at moments, or from a file, that their user has never seen.
fn needs_a_person(finding: &Finding) -> bool {
    let edits_wiring = |action: &Action| match action {
        Action::EditDocument(document, splices) => {
            document.root.as_ref().is_some_and(|root| splices.iter().any(|it| is_wiring(root, &it.span)))
        }
        _ => false,
    };
    REWIRING_RULES.contains(&finding.rule.id)
        || (finding.hook.is_none() && is_users_own(finding))
        || (finding.rule.id == "invalid-entry"
            && finding.repairs.iter().flat_map(|it| &it.actions).any(edits_wiring))
}

/// Whether the span reaches into a matcher or a timeout.
fn is_wiring(node: &Node, span: &Span) -> bool {
    let overlaps = |node: &Node| node.span.start < span.end && span.start < node.span.end;
    ["matcher", "timeout"].iter().filter_map(|key| node.get(key)).any(overlaps)
        || node
            .members()
            .iter()
            .map(|member| &member.node)
            .chain(node.items())
            .any(|inner| is_wiring(inner, span))
}
