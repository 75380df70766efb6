//! Which of an event's hooks Claude Code runs: its matchers, and the hooks that it takes for one.

use crate::hosts::{Matcher, MatcherSubject};
use crate::model::Hook;

pub(super) fn matcher(text: &str, subject: MatcherSubject) -> Matcher {
    let is_list = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-,| ".contains(c));
    if text.is_empty() || text == "*" || subject == MatcherSubject::None {
        Matcher::Everything
    } else if is_list {
        Matcher::Names(
            text.split(['|', ','])
                .map(|name| name.trim().into())
                .collect(),
        )
    } else {
        Matcher::from_javascript_regex(text)
    }
}

/// Identical commands run once across all settings files, and once within a plugin.
pub(super) fn deduplicates(one: &Hook, other: &Hook) -> bool {
    let a = &one.file.hook_source;
    let b = &other.file.hook_source;
    let is_together = a.name == b.name || (a.kind.is_settings() && b.kind.is_settings());
    let is_same = |key| one.entry.get(key) == other.entry.get(key);
    is_together
        && one.event == other.event
        && one.command.is_some()
        && is_same("command")
        && is_same("args")
}
