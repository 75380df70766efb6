//! Every hook, with its id and origin.

use std::fmt::Write;

use hookwright_run::entry::Target;
use serde_json::{Value, json};

use super::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, clean, shown};
use crate::care::{Condition, Survey, conditions};
use crate::hook::Hook;

const LONGEST_COMMAND: usize = 100;

/// The id, and the start of what the hook does.
pub fn hook_line(hook: &Hook) -> String {
    format!(
        "{}  {FAINT}{}{FAINT:#}",
        clean(&hook.id),
        shortened(&hook.summary())
    )
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_COMMAND) {
        Some((cut, _)) => format!("{}...", clean(&text[..cut])),
        None => clean(text).into_owned(),
    }
}

pub fn list_text(survey: &Survey) -> String {
    let mut text = String::new();
    for (host, judged) in &survey.hosts {
        let mut file = None;
        for (hook, condition) in conditions(judged) {
            let (holder, path) = (&hook.source.holder, &hook.document().path);
            if file.replace((&holder.name, path)) != Some((&holder.name, path)) {
                let gap = if text.is_empty() { "" } else { "\n" };
                let _ = writeln!(
                    text,
                    "{gap}{STRONG}{}, {}{STRONG:#}  {FAINT}{}{FAINT:#}",
                    host.title(),
                    clean(&holder.title()),
                    shown(path)
                );
            }
            let style = match condition {
                Condition::Works => GOOD,
                Condition::Broken => BAD,
                Condition::Off => DOUBTFUL,
                Condition::Disabled => FAINT,
            };
            let matcher = Some(hook.matcher_text())
                .filter(|it| !it.is_empty())
                .map(|it| format!("  on {}", shortened(it)));
            let condition_text = hook
                .handler
                .text("if")
                .map(|it| format!("  if {}", shortened(it)));
            let kind = if hook.kind() == "command" {
                String::new()
            } else {
                format!("{}: ", clean(hook.kind()))
            };
            let _ = writeln!(
                text,
                "  {style}{:8}{style:#}  {}{}{}",
                condition.as_str(),
                clean(&hook.id),
                matcher.unwrap_or_default(),
                condition_text.unwrap_or_default()
            );
            let _ = writeln!(
                text,
                "            {FAINT}{kind}{}{FAINT:#}",
                shortened(&hook.summary())
            );
        }
    }
    text + "\n" + &super::survey::summary(survey)
}

pub fn list_json(survey: &Survey) -> Value {
    let hooks = survey.hooks().map(|(hook, condition)| {
        let (command, args) = match hook.command.as_ref().map(|command| &command.target) {
            Some(Target::Text(text)) => (Some(text), None),
            Some(Target::Program(words)) => (words.first(), words.get(1..)),
            None => (None, None),
        };
        json!({
            "id": hook.id,
            "host": hook.host.as_str(),
            "origin": hook.source.holder.origin.as_str(),
            "plugin": hook.plugin().map(|plugin| &plugin.id),
            "file": hook.document().path.to_string_lossy(),
            "line": hook.place(&hook.handler.span).line(),
            "event": hook.event,
            "matcher": hook.matcher.as_ref().map(|node| node.to_json()),
            "if": hook.handler.text("if"),
            "type": hook.kind(),
            "command": command,
            "args": args,
            "summary": hook.summary(),
            "launcher": hook.wrapper().is_some(),
            "approval": hook.approval.as_str(),
            "state": condition.as_str(),
        })
    });
    json!({"version": 1, "hooks": hooks.collect::<Vec<_>>(), "summary": survey.tally()})
}
