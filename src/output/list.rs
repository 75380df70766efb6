//! Every hook, with its id and origin.

use std::fmt::Write;

use hookwright_core::model::Hook;
use hookwright_protocol::keys::entry::COMMAND;
use hookwright_protocol::wrapped::OriginalCommand;
use serde_json::{Value, json};

use super::findings::display_path;
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, sanitise};
use crate::commands::local_hooks::{HookState, StatusReport, hook_states};

const MAX_COMMAND_CHARS: usize = 100;

/// The id, and the start of what the hook does.
pub fn hook_line(hook: &Hook) -> String {
    format!(
        "{}  {FAINT}{}{FAINT:#}",
        sanitise(&hook.id),
        truncate(&hook.summary())
    )
}

fn truncate(text: &str) -> String {
    match text.char_indices().nth(MAX_COMMAND_CHARS) {
        Some((cut, _)) => format!("{}...", sanitise(&text[..cut])),
        None => sanitise(text).into_owned(),
    }
}

pub fn list_text(status: &StatusReport) -> String {
    let mut text = String::new();
    for (host, checked) in &status.hosts {
        let mut file = None;
        for (hook, state) in hook_states(checked) {
            let hook_source = &hook.file.hook_source;
            let path = &hook.document().path;
            if file.replace((&hook_source.name, path)) != Some((&hook_source.name, path)) {
                let gap = if text.is_empty() { "" } else { "\n" };
                let _ = writeln!(
                    text,
                    "{gap}{STRONG}{}, {}{STRONG:#}  {FAINT}{}{FAINT:#}",
                    host.display_name(),
                    sanitise(&hook_source.display_name()),
                    display_path(path)
                );
            }
            let style = match state {
                HookState::Working => GOOD,
                HookState::Broken => BAD,
                HookState::Off => WARNING,
                HookState::Disabled => FAINT,
            };
            let matcher = Some(hook.matcher_text())
                .filter(|matcher| !matcher.is_empty())
                .map(|matcher| format!("  on {}", truncate(matcher)));
            let condition_text = hook
                .condition()
                .map(|condition| format!("  if {}", truncate(condition)));
            let kind = if hook.handler_type() == COMMAND {
                String::new()
            } else {
                format!("{}: ", sanitise(hook.handler_type()))
            };
            let _ = writeln!(
                text,
                "  {style}{:8}{style:#}  {}{}{}",
                state.as_str(),
                sanitise(&hook.id),
                matcher.unwrap_or_default(),
                condition_text.unwrap_or_default()
            );
            let _ = writeln!(
                text,
                "            {FAINT}{kind}{}{FAINT:#}",
                truncate(&hook.summary())
            );
        }
    }
    text + "\n" + &super::status::summary(status)
}

pub fn list_json(status: &StatusReport) -> Value {
    let hooks = status.hooks().map(|(hook, state)| {
        let (command, args) = match hook.command.as_ref().map(|command| &command.original) {
            Some(OriginalCommand::ShellForm(text)) => (Some(text), None),
            Some(OriginalCommand::ExecForm(words)) => (words.first(), words.get(1..)),
            None => (None, None),
        };
        json!({
            "id": hook.id,
            "host": hook.host.as_str(),
            "origin": hook.file.hook_source.kind.as_str(),
            "plugin": hook.plugin().map(|plugin| &plugin.id),
            "file": hook.document().path.to_string_lossy(),
            "line": hook.location(&hook.entry.span).line(),
            "event": hook.event,
            "matcher": hook.matcher.as_ref().map(|node| node.to_json()),
            "if": hook.condition(),
            "type": hook.handler_type(),
            "command": command,
            "args": args,
            "summary": hook.summary(),
            "launcher": hook.wrapper().is_some(),
            "approval": hook.approval.as_str(),
            "state": state.as_str(),
        })
    });
    json!({"version": 1, "hooks": hooks.collect::<Vec<_>>(), "summary": status.state_counts()})
}
