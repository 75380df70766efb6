//! Which repairs would make a host withdraw its user's approval of a hook.

use std::rc::Rc;

use hookwright_syntax::document::{Span, TextEdit};

use crate::hosts::HostContext;
use crate::model::{Approval, Finding, Hook, LoadState, Repair, RepairAction};

/// Whether a repair may cost an approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalPolicy {
    Keep,
    AllowLoss,
}

/// Drops a finding's repairs if the first would cost an approval. The finding then names the hooks at risk.
pub(super) fn drop_repairs_that_lose_approval(context: HostContext, findings: &mut [Finding]) {
    let approved = approved_hooks(context);
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.repairs.is_empty())
    {
        let at_risk = |repair: &Repair| -> Vec<Rc<Hook>> {
            let loses = |hook: &Hook| {
                repair.actions.iter().any(|action| {
                    invalidates_approval(context, finding.hook.as_ref(), action, hook)
                })
            };
            approved
                .iter()
                .copied()
                .filter(|hook| loses(hook))
                .cloned()
                .collect()
        };
        let first = at_risk(&finding.repairs[0]);
        // A lesser repair must not take the place of one that a yes would allow.
        if !first.is_empty() {
            let host = context.host.display_name();
            let hooks = if first.len() == 1 { "a hook" } else { "hooks" };
            finding.obstacle = Some(format!(
                "{host} would then skip {hooks} that you have approved, until you approve again. `hookwright patch --yes` goes ahead"
            ));
            finding.approvals_at_risk = first;
            finding.repairs.clear();
        }
    }
}

/// The hooks whose approval is lost if this one's command is written otherwise.
pub fn approvals_lost_by_rewriting(context: HostContext, hook: &Rc<Hook>) -> Vec<Rc<Hook>> {
    let rewriting = RepairAction::EditCommand(Vec::new());
    let approved = approved_hooks(context).into_iter();
    approved
        .filter(|approved| invalidates_approval(context, Some(hook), &rewriting, approved))
        .cloned()
        .collect()
}

fn approved_hooks(context: HostContext<'_>) -> Vec<&Rc<Hook>> {
    let hooks = context.inventory.hooks.iter();
    hooks
        .filter(|hook| hook.approval == Approval::Given && hook.load_state == LoadState::Loaded)
        .collect()
}

/// An approval covers a hook's entry and its matcher, and every byte of its plugin, but no file's mode.
fn invalidates_approval(
    context: HostContext,
    repaired: Option<&Rc<Hook>>,
    action: &RepairAction,
    approved: &Hook,
) -> bool {
    let changed = repaired.filter(|_| action.changes_command());
    match (action, approved.plugin()) {
        (RepairAction::MakeExecutable(_), _) => false,
        (_, Some(plugin)) => {
            let file = action
                .file()
                .or(changed.map(|hook| hook.document().path.as_path()));
            file.is_some_and(|file| context.files.resolves_into(file, &plugin.root))
        }
        (RepairAction::EditDocument(document, edits), None) => {
            let is_edited = |span: &Span| {
                edits
                    .iter()
                    .any(|edit| edit.touches(&TextEdit::remove(span.clone())))
            };
            let mut nodes = approved.matcher.iter().chain([&approved.entry]);
            document.path == approved.document().path && nodes.any(|node| is_edited(&node.span))
        }
        (_, None) => changed.is_some_and(|hook| std::ptr::eq(&**hook, approved)),
    }
}
