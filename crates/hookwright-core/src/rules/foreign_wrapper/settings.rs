//! Backslashes in the user's settings that win-hooks took for a drive's path, as in `grep -E "id:\s+"`.

use std::rc::Rc;

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_syntax::document::{Document, TextEdit};

use super::RULE;
use super::original::pair_with_old_handlers;
use crate::model::{Finding, Hook, RepairAction, SourceKind};
use crate::rules::RuleContext;

pub(super) fn check(scene: &RuleContext) -> Vec<Finding> {
    let hooks = scene
        .declared
        .iter()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::User);
    hooks.filter_map(|hook| check_hook(scene, hook)).collect()
}

/// The backup predates later edits, so only a word is taken from it, and only into a command that is otherwise its own.
fn check_hook(scene: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let (path, command) = (&hook.document().path, hook.command.as_ref()?);
    let backup = Document::parse(
        path,
        &scene
            .files
            .read(&path.with_added_extension("winhooks.bak"))
            .ok()?,
    );
    let (_, old) = pair_with_old_handlers(&hook.event_map, backup.get("hooks")?)
        .into_iter()
        .find(|(now, _)| now.span == hook.handler.span)?;
    let (old, OriginalCommand::ShellForm(now)) = (old?.get_str("command")?, &command.original)
    else {
        return None;
    };
    // The first word may have become a full path.
    let old = &old[old.find(' ')?..];
    let start = now.len().checked_sub(old.len())?;
    if now.get(start..)?.replace('\\', "/") != old.replace('\\', "/") {
        return None;
    }
    let is_no_drive = |at: &usize| {
        old[..*at]
            .bytes()
            .rev()
            .take(2)
            .filter(u8::is_ascii_alphanumeric)
            .count()
            == 2
    };
    let word = |at: usize| {
        at..old[at..]
            .find([' ', '"'])
            .map_or(old.len(), |length| at + length)
    };
    let spoilt = old
        .match_indices(":\\")
        .map(|(at, _)| at)
        .filter(is_no_drive)
        .map(word)
        .find(|span| now[start + span.start..start + span.end] != old[span.clone()])?;
    let message = format!(
        "win-hooks took `{}` in this command for a path, and turned its backslashes round.",
        &old[spoilt.clone()]
    );
    let splice = TextEdit::replace(start + spoilt.start..start + spoilt.end, &old[spoilt]);
    let finding = Finding::for_hook(&RULE, hook, hook.location(&command.node.span), message);
    Some(
        finding
            .with_advice("Put the backslashes back.")
            .with_repair(Some(RepairAction::EditCommand(vec![splice]))),
    )
}
