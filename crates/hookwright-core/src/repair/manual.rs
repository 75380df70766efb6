//! A repair in words, for a TOML file, which hookwright never writes.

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
        [RepairAction::EditCommand(splices)] => {
            let (hook, command) = finding
                .hook
                .as_ref()
                .and_then(|hook| Some((hook, hook.command.as_ref()?)))?;
            let OriginalCommand::ShellForm(text) = &command.original else {
                return None;
            };
            let member = hook
                .handler
                .members()
                .iter()
                .find(|member| member.node.span == command.node.span)?;
            let (line, text) = (
                hook.location(&member.key_span).line(),
                apply_edits(text, splices)?,
            );
            // A string in JSON's spelling is one in TOML's too.
            let written = format!("{} = {}", member.key, serde_json::Value::from(text));
            command
                .wrapper
                .is_none()
                .then(|| format!("In line {line}, write: {written}"))
        }
        [RepairAction::EditDocument(document, splices)] => {
            let [splice] = &splices[..] else { return None };
            let (line, old) = (
                document.location(splice.span.clone()).line(),
                &document.text[splice.span.clone()],
            );
            Some(format!(
                "In line {line}, replace {old} with {}",
                splice.text
            ))
        }
        _ => None,
    }
}
