//! Tells whether edits would take a hook out of a file, even a malformed hook that no host would load.

use hookwright_protocol::keys::entry::{COMMAND, HOOKS, PROMPT, TOOL, URL};
use hookwright_syntax::document::{Document, Node, Span, TextEdit};

use crate::fs::parse_document;
use crate::hosts::HOSTS;

/// What makes an object a handler.
const HANDLER_KEYS: [&str; 4] = [COMMAND, PROMPT, URL, TOOL];
const SCRIPT_EXTENSIONS: [&str; 10] = [
    ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".cmd", ".bat",
];

pub fn removes_hook(document: &Document, edits: &[TextEdit]) -> bool {
    let is_touched = |span: &Span| {
        edits
            .iter()
            .any(|edit| edit.span.start < span.end && span.start < edit.span.end)
    };
    if count_hooks(document, &is_touched) == 0 {
        return false;
    }
    // The hook may only have been moved or rewritten.
    let after = document
        .apply_edits(edits)
        .map(|bytes| parse_document(&document.path, &bytes));
    after.is_some_and(|after| count_hooks(&after, &|_| true) < count_hooks(document, &|_| true))
}

/// Counts the hooks whose command has a span that `is_chosen` accepts.
fn count_hooks(document: &Document, is_chosen: &dyn Fn(&Span) -> bool) -> usize {
    document
        .root
        .as_ref()
        .map_or(0, |root| count_hooks_in("", root, is_chosen))
}

fn count_hooks_in(key: &str, node: &Node, is_chosen: &dyn Fn(&Span) -> bool) -> usize {
    if !is_chosen(&node.span) {
        return 0;
    }
    if let Some(text) = node.as_str() {
        return usize::from(is_event(key) || (!is_comment_key(key) && names_script(text)));
    }
    let command = HANDLER_KEYS
        .iter()
        .find_map(|key| node.get(key).filter(|value| value.as_str().is_some()));
    // A handler's other fields are no hooks of their own.
    let members = node
        .members()
        .iter()
        .filter(|member| command.is_none() || member.key == HOOKS);
    let members = members.map(|member| count_hooks_in(&member.key, &member.node, is_chosen));
    let items = node
        .items()
        .iter()
        .map(|item| count_hooks_in(key, item, is_chosen));
    usize::from(command.is_some_and(|command| is_chosen(&command.span)))
        + members.chain(items).sum::<usize>()
}

fn is_event(key: &str) -> bool {
    let key = key.replace(['-', '_', ' '], "");
    HOSTS
        .iter()
        .flat_map(|host| host.events())
        .any(|event| event.name.eq_ignore_ascii_case(&key))
}

fn is_comment_key(key: &str) -> bool {
    key.starts_with(['_', '$', '/']) || ["comment", "description"].contains(&key)
}

fn names_script(text: &str) -> bool {
    let is_script = |word: &str| {
        SCRIPT_EXTENSIONS
            .iter()
            .any(|extension| word.ends_with(extension))
            || (word.starts_with("./") && !word.ends_with(".json"))
    };
    text.split([' ', '"', '\'']).any(is_script)
}
