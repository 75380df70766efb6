//! Backslashes in the user's settings that win-hooks took for a drive's path, as in `grep -E "id:\s+"`.

use std::rc::Rc;

use hookwright_run::entry::Target;

use super::RULE;
use super::original::beside;
use crate::document::{Document, Splice};
use crate::finding::{Action, Finding};
use crate::hook::{Hook, Origin};
use crate::rules::Scene;

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    let hooks = scene
        .declared
        .iter()
        .filter(|hook| hook.source.holder.origin == Origin::User);
    hooks.filter_map(|hook| of_hook(scene, hook)).collect()
}

/// The backup predates later edits, so only a word is taken from it, and only into a command that is otherwise its own.
fn of_hook(scene: &Scene, hook: &Rc<Hook>) -> Option<Finding> {
    let (path, command) = (&hook.document().path, hook.command.as_ref()?);
    let backup = Document::parse(
        path,
        &scene
            .files
            .read(&path.with_added_extension("winhooks.bak"))
            .ok()?,
    );
    let (_, old) = beside(&hook.events, backup.get("hooks")?)
        .into_iter()
        .find(|(now, _)| now.span == hook.handler.span)?;
    let (old, Target::Text(now)) = (old?.text("command")?, &command.target) else {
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
    let splice = Splice::replace(start + spoilt.start..start + spoilt.end, &old[spoilt]);
    let finding = Finding::of_hook(&RULE, hook, hook.place(&command.node.span), message);
    Some(
        finding
            .advise("Put the backslashes back.")
            .repair(Some(Action::EditCommand(vec![splice]))),
    )
}
