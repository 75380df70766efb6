//! What the plugin win-hooks has left on a machine, in both of its generations.

mod leftovers;
mod original;
mod settings;

use std::rc::Rc;

use hookwright_syntax::document::{Node, TextEdit};

use self::original::DispatcherCall;
use super::{RuleContext, rule};
use crate::model::{Finding, Hook, RepairAction, Unattended};

rule! {
    id: "foreign-wrapper",
    severity: Error,
    summary: "win-hooks has rewritten the hook, and may have changed what it does",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

const WINDOWS_KEY: &str = "commandWindows";

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings: Vec<_> = scene
        .declared
        .iter()
        .filter_map(|hook| check_hook(scene, hook))
        .collect();
    findings.extend(check_overwritten_scripts(scene));
    if scene.target.system().is_none() {
        findings.extend(
            leftovers::check(scene)
                .into_iter()
                .chain(settings::check(scene)),
        );
    }
    // It would undo each repair at the next prompt.
    let mut plugins = scene.inventory.plugins.iter();
    if let Some(active) =
        plugins.find(|plugin| plugin.id.contains("win-hooks") && plugin.enabled == Some(true))
    {
        for finding in findings
            .iter_mut()
            .filter(|finding| !finding.repairs.is_empty())
        {
            finding.repairs.clear();
            finding.advice = format!(
                "Disable or uninstall the plugin {} first, and then run `hookwright patch`.",
                active.id
            );
        }
    }
    findings
}

/// Whether the command that runs here is win-hooks' dispatcher, of which other rules have nothing useful to say.
pub(super) fn runs_dispatcher(hook: &Hook) -> bool {
    hook.plugin().is_some()
        && hook
            .command
            .as_ref()
            .is_some_and(|command| parse_dispatcher_call(&command.node).is_some())
}

fn parse_dispatcher_call(node: &Node) -> Option<DispatcherCall<'_>> {
    DispatcherCall::parse(node.as_str()?)
}

fn check_hook(scene: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let (plugin, document) = (hook.plugin()?, hook.document());
    let message = "win-hooks has put its own wrapper around this hook, which can drop arguments, variables and whole commands.";
    let finding = |node: &Node| Finding::for_hook(&RULE, hook, hook.location(&node.span), message);
    // On Codex it adds a field, and leaves the author's command as it was.
    if let Some(node) = hook
        .handler
        .get(WINDOWS_KEY)
        .filter(|node| parse_dispatcher_call(node).is_some())
    {
        let removal = document.remove_member(&hook.handler, WINDOWS_KEY);
        let repair =
            removal.map(|splice| RepairAction::EditDocument(document.clone(), vec![splice]));
        return Some(
            finding(node)
                .with_advice(format!("Remove `{WINDOWS_KEY}`."))
                .with_repair(repair),
        );
    }
    let node = hook.handler.get("command")?;
    Some(match parse_dispatcher_call(node)?.recover_original(scene, hook) {
        Some(command) => {
            let splice: TextEdit = document.replace(node, command);
            let repair = RepairAction::EditDocument(document.clone(), vec![splice]);
            finding(node).with_advice("Put the author's command back.").with_repair(Some(repair))
        }
        None => finding(node).with_advice(format!(
            "The author's command cannot be recovered for certain, so nothing is changed. Install the plugin {} again.",
            plugin.id
        )),
    })
}

/// It replaces a script that it takes to call itself, and keeps no copy.
fn check_overwritten_scripts(scene: &RuleContext) -> Vec<Finding> {
    let is_stub = |path: &std::path::Path, bytes: &[u8]| {
        let is_not_shell = path
            .extension()
            .is_some_and(|ending| ending == "py" || ending == "js");
        bytes.starts_with(b"#!/bin/bash\n# win-hooks: disabled")
            || (is_not_shell && bytes.trim_ascii() == b"#!/bin/sh")
    };
    let stubs = scene
        .scripts()
        .filter(|(_, script, bytes)| is_stub(&script.path, bytes));
    let finding = |(at, script, _): (super::AnalysedStep, &crate::analysis::Script, _)| {
        let message =
            "win-hooks has overwritten this script with one that does nothing, and kept no copy.";
        let advice = format!("Install the plugin {} again.", at.hook.plugin()?.id);
        Some(
            at.script_finding(&RULE, script, 0..2, message.into())
                .with_advice(advice),
        )
    };
    stubs.filter_map(finding).collect()
}
