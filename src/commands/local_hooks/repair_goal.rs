//! What a run of the repair engine is for, and so which findings it repairs.

use std::collections::BTreeSet;
use std::rc::Rc;

use hookwright_core::hosts::{CommandForm, HostContext};
use hookwright_core::model::{Finding, Hook, RepairAction, Rule, Unattended};
use hookwright_core::repair::{FolderRecord, RepairScope, StableIds, UserChoices, is_handwritten};
use hookwright_core::rules;
use hookwright_syntax::document::{Node, Span};

use super::{LocalContext, broken_launcher};

pub struct RepairRequest {
    pub goal: RepairGoal,
    pub reach: RepairScope,
    pub is_dry_run: bool,
    /// Says whether the repairs may cost the approval of these hooks. It is asked only if they would.
    pub confirm_reapproval: fn(&[&Rc<Hook>]) -> bool,
}

pub enum RepairGoal {
    Errors,
    /// Only what these rules find, their warnings too.
    Rules(Vec<&'static Rule>),
    /// The errors that may be repaired with nobody watching.
    Unattended,
    /// Only switching off the hooks with these ids.
    Disable(BTreeSet<String>),
    /// Only switching them on, and repairing them.
    Enable(BTreeSet<String>),
}

impl RepairGoal {
    /// The choices as they are once this is done.
    pub fn update_choices(
        &self,
        site: HostContext,
        lasting: &StableIds,
        choices: &mut UserChoices,
    ) {
        if let Self::Disable(ids) | Self::Enable(ids) = self {
            let is_disabled = matches!(self, Self::Disable(_));
            for id in ids
                .iter()
                .filter(|id| !is_disabled || site.inventory.hooks.iter().any(|it| it.id == **id))
            {
                choices.set_disabled(site.inventory, lasting, id, is_disabled);
            }
        }
        choices.record_sibling_hooks(site.inventory);
    }

    pub fn collect_findings(
        &self,
        here: &LocalContext,
        site: HostContext,
        record: &FolderRecord,
    ) -> Vec<Finding> {
        let is_users = |hook: &Hook| is_handwritten(site.inventory, record.wrapped.as_ref(), hook);
        let mut findings = rules::check(site);
        findings.retain(|it| {
            !it.rule.skips_handwritten_entries || !it.hook.as_deref().is_some_and(is_users)
        });
        rules::check_disabled_hooks(site, &record.choices, &mut findings);
        if let Self::Enable(ids) = self {
            for hook in site
                .inventory
                .hooks
                .iter()
                .filter(|it| ids.contains(&it.id) && it.is_switched_off())
            {
                let action = if is_users(hook) {
                    clear_off_flag(site, hook)
                } else {
                    Some(RepairAction::SwitchOn)
                };
                let place = hook.location(&hook.handler.span);
                findings.push(
                    Finding::for_hook(rules::DISABLED_HOOK, hook, place, "This hook is off.")
                        .with_repair(action),
                );
            }
        }
        broken_launcher::adjust_for_broken_launcher(here, site, record, &mut findings);
        findings
    }

    pub fn should_repair(&self, finding: &Finding, choices: &UserChoices) -> bool {
        let repair = finding.repairs.first();
        let is_upkeep = finding.rule.is_upkeep
            || repair.is_some_and(|it| {
                it.actions.iter().all(|it| {
                    matches!(
                        it,
                        RepairAction::InstallLauncher | RepairAction::RemoveFile(_)
                    )
                })
            });
        let is_due = finding.is_error() || is_upkeep;
        let is_of = |ids: &BTreeSet<String>| {
            finding
                .hook
                .as_ref()
                .is_some_and(|hook| ids.contains(&hook.id))
        };
        match self {
            Self::Errors => is_due,
            Self::Rules(rules) => rules.iter().any(|rule| rule.id == finding.rule.id),
            Self::Unattended => {
                (is_due && !needs_user_review(finding))
                    || allowed_repair_key(finding).is_some_and(|key| choices.allowed.contains(&key))
            }
            Self::Disable(ids) => is_of(ids) && is_upkeep,
            Self::Enable(ids) => is_of(ids) && is_due && repair.is_none_or(|it| !it.only_silences),
        }
    }
}

/// Switches on a launcher entry that is to keep all else.
fn clear_off_flag(site: HostContext, hook: &Hook) -> Option<RepairAction> {
    let mut wrapper = hook.wrapper()?.clone();
    wrapper.wrapped.options.off = false;
    let splices = site.host.rewrite_command(
        hook,
        &CommandForm::Wrapped(wrapper),
        site.inventory,
        site.target,
    );
    Some(RepairAction::EditDocument(hook.document().clone(), splices))
}

/// How the journal remembers a repair that `heal` would not have made by itself. Only a plugin's are remembered:
/// where the user's own file is as it was again, the user made it so.
pub fn allowed_repair_key(finding: &Finding) -> Option<String> {
    let subject = finding
        .hook
        .as_ref()
        .map_or(&finding.message, |hook| &hook.id);
    (!is_users_own(finding) && (needs_user_review(finding) || !finding.is_error()))
        .then(|| format!("{} {} {subject}", finding.rule.id, finding.hook_source.name))
}

fn is_users_own(finding: &Finding) -> bool {
    finding.hook_source.plugin.as_ref().is_none_or(|plugin| {
        plugin
            .root
            .parent()
            .is_some_and(|it| it.ends_with("skills"))
    })
}

/// Such a repair can start hooks at moments, or from a file, that their user has never seen.
fn needs_user_review(finding: &Finding) -> bool {
    let edits_wiring = |action: &RepairAction| match action {
        RepairAction::EditDocument(document, splices) => {
            document.root.as_ref().is_some_and(|root| {
                splices
                    .iter()
                    .any(|it| touches_matcher_or_timeout(root, &it.span))
            })
        }
        _ => false,
    };
    let is_reserved = match finding.rule.unattended {
        Unattended::Never => true,
        Unattended::KeepingMatcherAndTimeout => finding
            .repairs
            .iter()
            .flat_map(|repair| &repair.actions)
            .any(edits_wiring),
        Unattended::Allowed => false,
    };
    is_reserved || (finding.hook.is_none() && is_users_own(finding))
}

/// Whether the span reaches into a matcher or a timeout.
fn touches_matcher_or_timeout(node: &Node, span: &Span) -> bool {
    let overlaps = |node: &Node| node.span.start < span.end && span.start < node.span.end;
    ["matcher", "timeout"]
        .iter()
        .filter_map(|key| node.get(key))
        .any(overlaps)
        || node
            .members()
            .iter()
            .map(|member| &member.node)
            .chain(node.items())
            .any(|inner| touches_matcher_or_timeout(inner, span))
}
