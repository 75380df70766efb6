//! A repaired hook whose launcher is gone, damaged, old, or another machine's.

use std::path::Path;

use hookwright_protocol::keys::entry;

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use crate::hosts::CommandForm;
use crate::model::{
    BuiltInKind, Finding, Hook, LauncherNeeds, RepairAction, Severity, SourceKind, Unattended,
};
use crate::repair::was_wrapped_by_repair;
use crate::target::LauncherHealth;

rule! {
    id: "stale-launcher",
    severity: Error,
    summary: "hookwright's own launcher is missing, damaged or out of date",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    is_upkeep: true,
    applies_when_off: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context
        .analysed_hooks()
        .flat_map(|analysed_hook| {
            [
                check_launcher(analysed_hook),
                check_entry_form(analysed_hook),
            ]
        })
        .flatten()
        .collect()
}

/// An entry that a repair or `vendor` would write otherwise today.
fn check_entry_form(analysed_hook: AnalysedHook) -> Option<Finding> {
    let hook = analysed_hook.hook;
    let host_context = analysed_hook.context;
    let wrapper = hook.wrapper()?;
    let command = hook.command.as_ref()?;
    let message = host_context.host.entry_form_fault(command)?;
    let finding = Finding::for_hook(&RULE, hook, hook.location(&command.node.span), message);
    let finding = finding.cap_severity(Severity::Warning);
    if wrapper.launcher.starts_with('$') {
        let lacks_line = command.args.is_some() && hook.entry.get(entry::BASH).is_none();
        return (lacks_line && analysed_hook.is_for_author())
            .then(|| finding.with_advice("Run `hookwright vendor PLUGIN --from RELEASE` again."));
    }
    if host_context.target.launcher_path()? != Path::new(&wrapper.launcher)
        || !was_wrapped_by_repair(host_context, hook)
    {
        return None;
    }
    let edits = host_context.rewrite_command(hook, &CommandForm::Wrapped(wrapper.clone().into()));
    (!edits.is_empty()).then(|| {
        finding
            .with_advice("Write it afresh.")
            .with_repair(Some(rewrite_entry_repair()))
    })
}

/// Writes the entry again, for this machine's launcher.
fn rewrite_entry_repair() -> Vec<RepairAction> {
    vec![
        RepairAction::InstallLauncher,
        RepairAction::Wrap(LauncherNeeds::default()),
    ]
}

/// The launcher in front of the hook, or the one that is the hook, where a repair has added that.
fn launcher_of(hook: &Hook) -> Option<&str> {
    match (hook.outer_wrapper(), hook.built_in()) {
        (Some(wrapper), _) => Some(&wrapper.launcher),
        (None, Some(own)) if own.kind == BuiltInKind::AddPath => {
            hook.command.as_ref()?.node.as_str()
        }
        _ => None,
    }
}

fn check_launcher(analysed_hook: AnalysedHook) -> Option<Finding> {
    let named = launcher_of(analysed_hook.hook)?;
    let target = analysed_hook.context.target;
    let location = analysed_hook
        .hook
        .location(&analysed_hook.hook.command.as_ref()?.node.span);
    let finding = |why: &str| {
        let message =
            format!("This hook starts through hookwright's launcher, {named}, which {why}.");
        Finding::for_hook(&RULE, analysed_hook.hook, location.clone(), message)
            .with_advice("Put a fresh copy there.")
    };
    let is_full_path = named.starts_with('/') || named.get(1..2) == Some(":");
    let Some(own) = target.launcher_path() else {
        let is_shipped = analysed_hook.is_for_author()
            && analysed_hook.hook.file.hook_source.kind != SourceKind::Local;
        let advice = "Put the original command back. Then you can ship the launcher: `hookwright vendor PLUGIN --from RELEASE`.";
        return (is_full_path && is_shipped)
            .then(|| finding("only one machine has").with_advice(advice));
    };
    if Path::new(named) != own {
        let is_gone = is_full_path && !analysed_hook.context.files.is_file(named.as_ref());
        let finding = finding("is not on this machine")
            .with_advice(format!("Name {} instead.", own.display()));
        return is_gone.then(|| finding.with_repair(Some(rewrite_entry_repair())));
    }
    let finding = match target.launcher_health() {
        LauncherHealth::Healthy => return None,
        LauncherHealth::Missing => finding("is missing"),
        LauncherHealth::Damaged => finding("is damaged"),
        LauncherHealth::Outdated(version) => {
            finding(&format!("is the older version {version}")).cap_severity(Severity::Warning)
        }
    };
    Some(finding.with_repair(Some(RepairAction::InstallLauncher)))
}
