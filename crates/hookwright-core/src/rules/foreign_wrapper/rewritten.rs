//! The commands and scripts of plugins that win-hooks has rewritten.

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::document::Node;

use super::rule::RULE;
use crate::model::{Finding, Hook, RepairAction};
use crate::rules::context::RuleContext;
use crate::rules::shared::foreign_wrapper::parse_dispatcher_call;

const WINDOWS_KEY: &str = "commandWindows";

pub(super) fn check_hook(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let plugin = hook.plugin()?;
    let document = hook.document();
    let message = "win-hooks has put its own wrapper around this hook, which can drop arguments, variables and whole commands.";
    let finding = |node: &Node| Finding::for_hook(&RULE, hook, hook.location(&node.span), message);
    // On Codex win-hooks adds a field, and leaves the author's command as it was.
    if let Some(node) = hook
        .entry
        .get(WINDOWS_KEY)
        .filter(|node| parse_dispatcher_call(node).is_some())
    {
        let removal = document.remove_member(&hook.entry, WINDOWS_KEY);
        let repair = removal.map(|edit| RepairAction::EditDocument(document.clone(), vec![edit]));
        return Some(
            finding(node)
                .with_advice(format!("Remove `{WINDOWS_KEY}`."))
                .with_repair(repair),
        );
    }
    let node = hook.entry.get("command")?;
    let Some(command) = parse_dispatcher_call(node)?.recover_original(context, hook) else {
        let advice = format!(
            "The author's command cannot be recovered for certain, so nothing is changed. Install the plugin {} again.",
            plugin.id
        );
        return Some(finding(node).with_advice(advice));
    };
    let repair =
        RepairAction::EditDocument(document.clone(), vec![document.replace(node, command)]);
    Some(
        finding(node)
            .with_advice("Put the author's command back.")
            .with_repair(Some(repair)),
    )
}

/// win-hooks replaces a script that it takes to call itself, and keeps no copy.
pub(super) fn check_overwritten_scripts(context: &RuleContext) -> Vec<Finding> {
    let is_stub = |path: &Path, bytes: &[u8]| {
        let is_not_shell = path
            .extension()
            .is_some_and(|extension| extension == "py" || extension == "js");
        bytes.starts_with(b"#!/bin/bash\n# win-hooks: disabled")
            || (is_not_shell && bytes.trim_ascii() == b"#!/bin/sh")
    };
    let mut findings = Vec::new();
    for (analysed, script, bytes) in context.scripts() {
        if is_stub(&script.path, bytes)
            && let Some(plugin) = analysed.hook.plugin()
        {
            let message = "win-hooks has overwritten this script with one that does nothing, and kept no copy.";
            let finding = analysed.script_finding(&RULE, script, 0..2, message.into());
            findings.push(finding.with_advice(format!("Install the plugin {} again.", plugin.id)));
        }
    }
    findings
}
