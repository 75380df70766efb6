//! Describes a repair in words, for a TOML file, which hookwright never writes.

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_syntax::document::apply_edits;

use crate::model::{Finding, Repair, RepairAction};

/// The sentence that tells the user what to change.
pub(super) fn manual_instruction(finding: &Finding, repair: &Repair) -> Option<String> {
    if !repair.is_portable() {
        return Some(
            "Move this hook into hooks.json in the same folder, where `hookwright patch` can deal with it"
                .into(),
        );
    }
    match &repair.actions[..] {
        [RepairAction::EditCommand(edits)] => {
            let hook = finding.hook.as_ref()?;
            let command = hook.command.as_ref()?;
            if command.wrapper.is_some() {
                return None;
            }
            let OriginalCommand::ShellForm(text) = &command.original else {
                return None;
            };
            let member = hook
                .entry
                .members()
                .iter()
                .find(|member| member.node.span == command.node.span)?;
            let line = hook.location(&member.key_span).line();
            let text = apply_edits(text, edits)?;
            // A JSON string is a valid TOML string too.
            let written = format!("{} = {}", member.key, serde_json::Value::from(text));
            Some(format!("In line {line}, write: {written}"))
        }
        [RepairAction::EditDocument(document, edits)] => {
            let [edit] = &edits[..] else { return None };
            let line = document.location(edit.span.clone()).line();
            let old = &document.text[edit.span.clone()];
            Some(format!("In line {line}, replace {old} with {}", edit.text))
        }
        _ => None,
    }
}
