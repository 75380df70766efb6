//! What a run of the repair engine is for, and so which findings it repairs.

use std::collections::BTreeSet;
use std::rc::Rc;

use hookwright_core::hosts::{CommandForm, HostContext};
use hookwright_core::model::{Finding, Hook, Repair, RepairAction, Rule, Unattended};
use hookwright_core::repair::{
    FolderRecord, RepairScope, StableIds, UserChoices, check_intercepts, is_handwritten,
};
use hookwright_core::rules::{self, HookCode};
use hookwright_protocol::keys::entry::{MATCHER, TIMEOUT};
use hookwright_protocol::keys::layout;
use hookwright_syntax::document::{Node, Span};

use super::broken_launcher;
use super::context::LocalContext;

pub struct RepairRequest {
    pub goal: RepairGoal,
    pub scope: RepairScope,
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
    /// Changes the user's choices to what they are once this goal is reached.
    pub fn update_choices(
        &self,
        context: HostContext,
        stable_ids: &StableIds,
        choices: &mut UserChoices,
    ) {
        if let Self::Disable(ids) | Self::Enable(ids) = self {
            let is_disabled = matches!(self, Self::Disable(_));
            for id in ids.iter().filter(|id| {
                !is_disabled || context.inventory.hooks.iter().any(|hook| hook.id == **id)
            }) {
                choices.set_disabled(context.inventory, stable_ids, id, is_disabled);
            }
        }
        choices.record_sibling_hooks(context.inventory);
    }

    pub fn collect_findings(
        &self,
        local: &LocalContext,
        context: HostContext,
        record: &FolderRecord,
    ) -> (Vec<Finding>, Vec<HookCode>) {
        let is_users = |hook: &Hook| {
            !hook.is_intercepted()
                && is_handwritten(context.inventory, record.wrapped.as_ref(), hook)
        };
        let (mut findings, code) = rules::check_with_code(context);
        findings.retain(|finding| {
            !finding.rule.skips_handwritten_entries
                || !finding.hook.as_deref().is_some_and(is_users)
        });
        for hook in &context.inventory.hooks {
            if let Some(program) = local.not_found.get(&hook.id) {
                findings.extend(rules::not_found_by_host(rules::FAILING_HOOK, hook, program));
            }
        }
        findings.extend(check_intercepts(context, rules::STALE_LAUNCHER));
        rules::check_disabled_hooks(context, &record.choices, &mut findings);
        if let Self::Enable(ids) = self {
            for hook in context
                .inventory
                .hooks
                .iter()
                .filter(|hook| ids.contains(&hook.id) && hook.is_switched_off())
            {
                let action = if is_users(hook) {
                    clear_off_flag(context, hook)
                } else {
                    Some(RepairAction::SwitchOn)
                };
                let location = hook.location(&hook.entry.span);
                findings.push(
                    Finding::for_hook(rules::DISABLED_HOOK, hook, location, "This hook is off.")
                        .with_repair(action),
                );
            }
        }
        broken_launcher::adjust_for_broken_launcher(local, context, record, &mut findings);
        (findings, code)
    }

    pub fn should_repair(&self, finding: &Finding, choices: &UserChoices) -> bool {
        let repair = finding.repairs.first();
        let is_upkeep = finding.rule.is_upkeep
            || repair.is_some_and(|repair| {
                repair.actions.iter().all(|action| {
                    matches!(
                        action,
                        RepairAction::InstallLauncher | RepairAction::RemoveFile(_)
                    )
                })
            });
        let is_due =
            finding.is_error() || is_upkeep || repair.is_some_and(|repair| repair.is_precaution);
        let is_about = |ids: &BTreeSet<String>| {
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
            Self::Disable(ids) => is_about(ids) && is_upkeep,
            Self::Enable(ids) => {
                is_about(ids) && is_due && repair.is_none_or(|repair| !repair.only_silences)
            }
        }
    }
}

/// Switches on a hook that its user wrapped by hand, and keeps the launcher and its other options.
fn clear_off_flag(context: HostContext, hook: &Hook) -> Option<RepairAction> {
    let mut wrapper = hook.wrapper()?.clone();
    wrapper.wrapped.options.off = false;
    let edits = context.rewrite_command(hook, &CommandForm::Wrapped(wrapper.into()));
    Some(RepairAction::EditDocument(hook.document().clone(), edits))
}

/// How the journal remembers a repair that `heal` would not have made by itself. Only a plugin's are remembered:
/// where the user's own file is as it was again, the user made it so.
pub fn allowed_repair_key(finding: &Finding) -> Option<String> {
    let subject = finding
        .hook
        .as_ref()
        .map_or(&finding.message, |hook| &hook.id);
    let is_routine =
        finding.is_error() || finding.repairs.iter().any(|repair| repair.is_precaution);
    if is_users_own(finding) || (is_routine && !needs_user_review(finding)) {
        return None;
    }
    // Leave to correct a matcher that is dead is no leave to widen one that works.
    let widens = !finding.is_error() && edits_field(finding, MATCHER);
    let kind = if widens { " wider" } else { "" };
    Some(format!(
        "{} {} {subject}{kind}",
        finding.rule.id, finding.hook_source.name
    ))
}

fn is_users_own(finding: &Finding) -> bool {
    finding.hook_source.plugin.as_ref().is_none_or(|plugin| {
        plugin
            .root
            .parent()
            .is_some_and(|folder| folder.ends_with(layout::SKILLS_FOLDER))
    })
}

/// Whether `heal` must leave the repair to the user, because it can start
/// hooks at moments, or from a file, that their user has never seen.
fn needs_user_review(finding: &Finding) -> bool {
    let is_reserved = match finding.rule.unattended {
        Unattended::Never => true,
        Unattended::KeepingMatcherAndTimeout => {
            edits_field(finding, MATCHER) || edits_field(finding, TIMEOUT)
        }
        Unattended::ThroughLauncher => {
            let mut actions = finding.repairs.iter().flat_map(Repair::effects);
            finding.repairs.is_empty()
                || actions.any(|action| !matches!(action, RepairAction::Wrap(_)))
        }
        Unattended::Allowed => false,
    };
    is_reserved || (finding.hook.is_none() && is_users_own(finding))
}

/// Whether one of the finding's repairs edits a field with this key. An empty one says nothing, and does not count.
fn edits_field(finding: &Finding, key: &str) -> bool {
    let mut actions = finding.repairs.iter().flat_map(|repair| &repair.actions);
    actions.any(|action| match action {
        RepairAction::EditDocument(document, edits) => document.root.as_ref().is_some_and(|root| {
            edits
                .iter()
                .any(|edit| touches_field(root, key, &edit.span))
        }),
        _ => false,
    })
}

fn touches_field(node: &Node, key: &str, span: &Span) -> bool {
    let overlaps = |node: &Node| node.span.start < span.end && span.start < node.span.end;
    node.get(key)
        .is_some_and(|field| field.as_str() != Some("") && overlaps(field))
        || node
            .members()
            .iter()
            .map(|member| &member.node)
            .chain(node.items())
            .any(|inner| touches_field(inner, key, span))
}
