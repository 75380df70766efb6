//! Keeps hooks away from a launcher that cannot start here.

use std::path::Path;

use hookwright_core::hosts::HostContext;
use hookwright_core::model::{Finding, Hook, LoadState, Repair, RepairAction};
use hookwright_core::repair::{
    FolderRecord, LauncherStartError, is_handwritten, was_wrapped_by_repair,
};
use hookwright_core::rules;

use super::context::LocalContext;

/// Takes away the repairs that need such a launcher, and reports the hooks that already name it.
pub(super) fn adjust_for_broken_launcher(
    local: &LocalContext,
    context: HostContext,
    record: &FolderRecord,
    findings: &mut Vec<Finding>,
) {
    let launcher = local.state.launcher_path();
    let names_launcher = |hook: &Hook| match (hook.outer_wrapper(), hook.built_in()) {
        (Some(wrapper), _) => Path::new(&wrapper.launcher) == launcher,
        (_, built_in) => built_in.is_some_and(|built_in| built_in.program == launcher),
    };
    let dependent_hooks: Vec<_> = context
        .inventory
        .hooks
        .iter()
        .filter(|hook| hook.load_state != LoadState::Disabled && names_launcher(hook))
        .collect();
    let is_wanted = findings
        .iter()
        .flat_map(|finding| &finding.repairs)
        .any(|repair| !repair.is_portable());
    if dependent_hooks.is_empty() && !is_wanted {
        return;
    }
    let Some(error) = local.launcher_start_failure() else {
        return;
    };
    let rule = rules::STALE_LAUNCHER;
    // Whatever seemed wrong with the copy, a fresh one would not help.
    findings.retain(|finding| {
        finding.rule.id != rule.id || !finding.hook.as_deref().is_some_and(names_launcher)
    });
    if matches!(error, LauncherStartError::Unknown(_)) {
        return;
    }
    let reason = error.explain(&launcher);
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.repairs.is_empty())
    {
        finding.repairs.retain(Repair::is_portable);
        if finding.repairs.is_empty() {
            finding.obstacle = Some(reason.clone());
        }
    }
    for hook in dependent_hooks {
        // A hook that the user has disabled must not start running.
        let may_unwrap = was_wrapped_by_repair(context, hook)
            && !is_handwritten(context.inventory, record.wrapped.as_ref(), hook)
            && !record.choices.disabled.contains(&hook.id);
        let message = format!("This hook does not run, because {reason}.");
        let mut finding = Finding::for_hook(rule, hook, hook.location(&hook.entry.span), message);
        if may_unwrap {
            finding = finding
                .with_advice("Put the original command back.")
                .with_repair(Some(RepairAction::Unwrap));
        }
        findings.push(Finding {
            systems: vec![context.target.name()],
            ..finding
        });
    }
}
