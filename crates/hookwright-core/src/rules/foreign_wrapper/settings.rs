//! Backslashes in the user's settings that win-hooks took for a drive's path, as in `grep -E "id:\s+"`.

use std::rc::Rc;

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_syntax::document::TextEdit;

use super::original::pair_with_old_handlers;
use super::rule::RULE;
use crate::fs::parse_document;
use crate::model::{Finding, Hook, RepairAction, SourceKind};
use crate::rules::context::RuleContext;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let hooks = context
        .declared
        .iter()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::User);
    hooks.filter_map(|hook| check_hook(context, hook)).collect()
}

/// The backup predates later edits, so only a word is taken from it, and only into a command that is otherwise its own.
fn check_hook(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let path = &hook.document().path;
    let command = hook.command.as_ref()?;
    let backup = parse_document(
        path,
        &context
            .files
            .read(&path.with_added_extension("winhooks.bak"))
            .ok()?,
    );
    let (_, old) = pair_with_old_handlers(&hook.event_map, backup.get("hooks")?)
        .into_iter()
        .find(|(now, _)| now.span == hook.entry.span)?;
    let old = old?.get_str("command")?;
    let OriginalCommand::ShellForm(now) = &command.original else {
        return None;
    };
    // The first word may have become a full path.
    let old = &old[old.find(' ')?..];
    let start = now.len().checked_sub(old.len())?;
    if now.get(start..)?.replace('\\', "/") != old.replace('\\', "/") {
        return None;
    }
    let is_no_drive = |offset: &usize| {
        old[..*offset]
            .bytes()
            .rev()
            .take(2)
            .filter(u8::is_ascii_alphanumeric)
            .count()
            == 2
    };
    let word = |offset: usize| {
        offset
            ..old[offset..]
                .find([' ', '"'])
                .map_or(old.len(), |length| offset + length)
    };
    let damaged = old
        .match_indices(":\\")
        .map(|(offset, _)| offset)
        .filter(is_no_drive)
        .map(word)
        .find(|span| now[start + span.start..start + span.end] != old[span.clone()])?;
    let message = format!(
        "win-hooks took `{}` in this command for a path, and turned its backslashes round.",
        &old[damaged.clone()]
    );
    let edit = TextEdit::replace(start + damaged.start..start + damaged.end, &old[damaged]);
    let finding = Finding::for_hook(&RULE, hook, hook.location(&command.node.span), message);
    Some(
        finding
            .with_advice("Put the backslashes back.")
            .with_repair(Some(RepairAction::EditCommand(vec![edit]))),
    )
}
