//! Every hook, with its id and origin.

use std::fmt::Write;

use hookwright_core::model::Hook;
use hookwright_protocol::keys::entry::COMMAND;
use hookwright_protocol::wrapped::OriginalCommand;
use serde_json::{Value, json};

use super::evidence::{add_evidence_json, is_partly_checked, state_text, unread_text};
use super::findings::display_path;
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, sanitise};
use crate::commands::local_hooks::{HookState, HookStatus, StatusReport};

const MAX_COMMAND_CHARS: usize = 100;
/// The longest state is "no fault found".
const STATE_CHARS: usize = 14;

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
    let mut file = None;
    for listed in status.hooks() {
        let hook = listed.hook;
        let hook_source = &hook.file.hook_source;
        let path = &hook.document().path;
        let origin = Some((hook.host, &hook_source.name, path));
        if std::mem::replace(&mut file, origin) != origin {
            let gap = if text.is_empty() { "" } else { "\n" };
            let _ = writeln!(
                text,
                "{gap}{STRONG}{}, {}{STRONG:#}  {FAINT}{}{FAINT:#}",
                hook.host.spec().display_name,
                sanitise(&hook_source.display_name()),
                display_path(path)
            );
        }
        text += &hook_text(&listed);
    }
    text + "\n" + &super::status::summary(status)
}

fn hook_text(listed: &HookStatus) -> String {
    let hook = listed.hook;
    let style = match listed.state {
        HookState::NoFaultFound if listed.is_seen_to_work() => GOOD,
        HookState::NoFaultFound => STRONG,
        HookState::Broken => BAD,
        HookState::Off => WARNING,
        HookState::Disabled => FAINT,
    };
    let mut text = format!(
        "  {style}{:STATE_CHARS$}{style:#}  {}",
        state_text(listed),
        sanitise(&hook.id)
    );
    if !hook.matcher_text().is_empty() {
        let _ = write!(text, "  on {}", truncate(hook.matcher_text()));
    }
    if let Some(condition) = hook.condition() {
        let _ = write!(text, "  if {}", truncate(condition));
    }
    let kind = if hook.handler_type() == COMMAND {
        String::new()
    } else {
        format!("{}: ", sanitise(hook.handler_type()))
    };
    let mut details = vec![kind + &truncate(&hook.summary())];
    if is_partly_checked(listed) {
        let unread = listed.unread.iter();
        details.extend(unread.map(|unread| format!("not read: {}", unread_text(unread))));
    }
    for detail in details {
        let _ = write!(text, "\n  {:STATE_CHARS$}  {FAINT}{detail}{FAINT:#}", "");
    }
    text + "\n"
}

pub fn list_json(status: &StatusReport) -> Value {
    let hooks = status.hooks().map(|listed| {
        let hook = listed.hook;
        let (command, args) = match hook.command.as_ref().map(|command| &command.original) {
            Some(OriginalCommand::ShellForm(text)) => (Some(text), None),
            Some(OriginalCommand::ExecForm(words)) => (words.first(), words.get(1..)),
            None => (None, None),
        };
        let fields = json!({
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
        });
        add_evidence_json(fields, &listed, status)
    });
    json!({"version": 1, "hooks": hooks.collect::<Vec<_>>(), "summary": status.state_counts()})
}
