//! Every hook, with its id and origin.

use std::fmt::Write;
use std::rc::Rc;

use console::measure_text_width;
use hookwright_core::model::Hook;
use hookwright_protocol::keys::entry::COMMAND;
use hookwright_protocol::wrapped::OriginalCommand;
use serde_json::{Value, json};

use super::evidence::{add_evidence_json, is_partly_checked, state_text, unread_text};
use super::findings::display_path;
use super::shorten::shorten_apart;
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, sanitise};
use super::wrap::terminal_width;
use crate::commands::local_hooks::{HookState, HookStatus, StatusReport};

const MAX_MATCHER_CHARS: usize = 100;
/// The longest state is "no fault found".
const STATE_CHARS: usize = 14;
const DETAIL_INDENT: &str = "      ";

/// An indented line for each hook, with its id and what it does.
pub(super) fn hook_lines(hooks: &[Rc<Hook>]) -> Vec<String> {
    /// Where the id leaves less room than this, the command gets a line of its own.
    const MIN_COMMAND_CHARS: usize = 32;
    let ids: Vec<_> = hooks.iter().map(|hook| sanitise(&hook.id)).collect();
    let longest = ids.iter().map(|id| id.chars().count()).max().unwrap_or(0);
    let beside = terminal_width().saturating_sub(longest + 4);
    let is_beside = beside >= MIN_COMMAND_CHARS;
    let room = if is_beside {
        beside
    } else {
        terminal_width() - 4
    };
    let mut lines = Vec::new();
    for (id, command) in ids.iter().zip(commands(hooks.iter(), room)) {
        if is_beside {
            lines.push(format!("  {id}  {FAINT}{command}{FAINT:#}"));
        } else {
            lines.extend([format!("  {id}"), format!("    {FAINT}{command}{FAINT:#}")]);
        }
    }
    lines
}

/// What each hook does, in at most `room` characters that tell it from the others.
fn commands<'a>(hooks: impl Iterator<Item = &'a Rc<Hook>>, room: usize) -> Vec<String> {
    let whole = |hook: &Rc<Hook>| match hook.handler_type() {
        COMMAND => sanitise(&hook.summary()).into_owned(),
        kind => sanitise(&format!("{kind}: {}", hook.summary())).into_owned(),
    };
    shorten_apart(&hooks.map(whole).collect::<Vec<_>>(), room)
}

fn truncate(text: &str) -> String {
    match text.char_indices().nth(MAX_MATCHER_CHARS) {
        Some((cut, _)) => format!("{}...", sanitise(&text[..cut])),
        None => sanitise(text).into_owned(),
    }
}

pub fn list_text(status: &StatusReport) -> String {
    let all: Vec<_> = status.hooks().collect();
    let origin = |listed: &HookStatus| (listed.hook.host, Rc::as_ptr(&listed.hook.file));
    let mut text = String::new();
    for in_file in all.chunk_by(|one, other| origin(one) == origin(other)) {
        let first = in_file[0].hook;
        let _ = writeln!(
            text,
            "{STRONG}{}, {}{STRONG:#}\n{FAINT}{}{FAINT:#}",
            first.host.spec().display_name,
            sanitise(&first.file.hook_source.display_name()),
            display_path(&first.document().path)
        );
        let hooks = in_file.iter().map(|listed| listed.hook);
        let commands = commands(hooks, terminal_width() - DETAIL_INDENT.len());
        for (listed, command) in in_file.iter().zip(commands) {
            text += &hook_text(listed, command);
        }
        text.push('\n');
    }
    text + &super::status::summary(status)
}

fn hook_text(listed: &HookStatus, command: String) -> String {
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
    let mut filters = Vec::new();
    if !hook.matcher_text().is_empty() {
        filters.push(format!("on {}", truncate(hook.matcher_text())));
    }
    if let Some(condition) = hook.condition() {
        filters.push(format!("if {}", truncate(condition)));
    }
    let filters = filters.join("  ");
    let mut details = vec![command];
    if measure_text_width(&text) + 2 + measure_text_width(&filters) > terminal_width()
        && !filters.is_empty()
    {
        details.insert(0, filters);
    } else if !filters.is_empty() {
        let _ = write!(text, "  {filters}");
    }
    if is_partly_checked(listed) {
        let unread = listed.unread.iter();
        details.extend(unread.map(|unread| format!("not read: {}", unread_text(unread))));
    }
    for detail in details {
        let _ = write!(text, "\n{DETAIL_INDENT}{FAINT}{detail}{FAINT:#}");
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
