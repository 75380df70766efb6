//! Whether an edit would take a hook out of a file, also one that is so misshapen that no host would load it.

use crate::document::{Document, Node, Span, Splice};
use crate::host::HOSTS;

/// What makes an object a handler.
const HANDLER_KEYS: [&str; 4] = ["command", "prompt", "url", "tool"];
const SCRIPT_ENDINGS: [&str; 10] =
    [".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".cmd", ".bat"];

pub fn removes_hook(document: &Document, splices: &[Splice]) -> bool {
    let before = hooks_in(document);
    let is_covered =
        |hook: &Span| splices.iter().any(|it| it.span.start <= hook.start && hook.end <= it.span.end);
    if !before.iter().any(is_covered) {
        return false;
    }
    // It may only have moved, or have been spelt anew.
    let after = document.edited(splices).map(|bytes| Document::parse(&document.path, &bytes));
    after.is_some_and(|after| hooks_in(&after).len() < before.len())
}

/// Where each hook's command stands.
fn hooks_in(document: &Document) -> Vec<Span> {
    let mut found = Vec::new();
    if let Some(root) = &document.root {
        collect("", root, &mut found);
    }
    found
}

fn collect(key: &str, node: &Node, found: &mut Vec<Span>) {
    if node.as_str().is_some_and(|text| is_event(key) || (!is_remark(key) && names_script(text))) {
        found.push(node.span.clone());
    }
    let command = HANDLER_KEYS.iter().find_map(|key| node.get(key).filter(|it| it.as_str().is_some()));
    found.extend(command.map(|command| command.span.clone()));
    // A handler's other fields are no hooks of their own.
    for member in node.members().iter().filter(|member| command.is_none() || member.key == "hooks") {
        collect(&member.key, &member.node, found);
    }
    node.items().iter().for_each(|item| collect(key, item, found));
}

fn is_event(key: &str) -> bool {
    let key = key.replace(['-', '_', ' '], "");
    HOSTS.iter().flat_map(|host| host.events()).any(|event| event.name.eq_ignore_ascii_case(&key))
}

fn is_remark(key: &str) -> bool {
    key.starts_with(['_', '$', '/']) || ["comment", "description"].contains(&key)
}

fn names_script(text: &str) -> bool {
    let is_script = |word: &str| {
        SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending))
            || (word.starts_with("./") && !word.ends_with(".json"))
    };
    text.split([' ', '"', '\'']).any(is_script)
}
