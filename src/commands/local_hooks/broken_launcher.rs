//! Keeps hooks away from a launcher that cannot start here.

use std::path::Path;

use hookwright_core::hosts::HostContext;
use hookwright_core::model::{Finding, Hook, LoadState, Repair, RepairAction};
use hookwright_core::repair::{
    FolderRecord, LauncherStartError, is_handwritten, was_wrapped_by_repair,
};
use hookwright_core::rules;

use super::LocalContext;

/// Takes away the repairs that need such a launcher, and reports the hooks that already name it.
pub(super) fn adjust_for_broken_launcher(
    here: &LocalContext,
    site: HostContext,
    record: &FolderRecord,
    findings: &mut Vec<Finding>,
) {
    let launcher = here.state.launcher_path();
    let names_it = |hook: &Hook| match (hook.wrapper(), hook.built_in()) {
        (Some(wrapper), _) => Path::new(&wrapper.launcher) == launcher,
        (_, own) => own.is_some_and(|own| own.program == launcher),
    };
    let behind: Vec<_> = site
        .inventory
        .hooks
        .iter()
        .filter(|hook| hook.load_state != LoadState::Disabled && names_it(hook))
        .collect();
    let is_wanted = findings
        .iter()
        .flat_map(|finding| &finding.repairs)
        .any(|repair| !repair.is_portable());
    if behind.is_empty() && !is_wanted {
        return;
    }
    let Some(no_start) = here.launcher_start_failure() else {
        return;
    };
    let rule = rules::STALE_LAUNCHER;
    // Whatever seemed wrong with the copy, a fresh one would not help.
    findings.retain(|finding| {
        finding.rule.id != rule.id || !finding.hook.as_deref().is_some_and(names_it)
    });
    if matches!(no_start, LauncherStartError::Unknown(_)) {
        return;
    }
    let why = no_start.explain(&launcher);
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.repairs.is_empty())
    {
        finding.repairs.retain(Repair::is_portable);
        if finding.repairs.is_empty() {
            finding.obstacle = Some(why.clone());
        }
    }
    for hook in behind {
        // A hook that the user has disabled must not start running.
        let may_unwrap = was_wrapped_by_repair(site, hook)
            && !is_handwritten(site.inventory, record.wrapped.as_ref(), hook)
            && !record.choices.disabled.contains(&hook.id);
        let message = format!("This hook does not run, because {why}.");
        let mut finding = Finding::for_hook(rule, hook, hook.location(&hook.handler.span), message);
        if may_unwrap {
            finding = finding
                .with_advice("Put the original command back.")
                .with_repair(Some(RepairAction::Unwrap));
        }
        findings.push(Finding {
            systems: vec![site.target.name()],
            ..finding
        });
    }
}
