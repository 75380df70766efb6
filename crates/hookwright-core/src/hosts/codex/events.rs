//! Codex's events, tools and matchers.

use crate::hosts::{Event, Matcher, MatcherSubject};

const COMPACTION: MatcherSubject = MatcherSubject::OneOf(&["manual", "auto"]);

pub(super) static EVENTS: [Event; 14] = [
    Event::new("PreToolUse", MatcherSubject::Tool, true),
    Event::new("PermissionRequest", MatcherSubject::Tool, true),
    Event::new("PostToolUse", MatcherSubject::Tool, true),
    Event::new(
        "SessionStart",
        MatcherSubject::OneOf(&["startup", "resume", "clear", "compact", "fork"]),
        false,
    ),
    Event::new("SessionEnd", MatcherSubject::AnyName, false),
    Event::new("PreCompact", COMPACTION, false),
    Event::new("PostCompact", COMPACTION, false),
    Event::new("SubagentStart", MatcherSubject::AnyName, false),
    Event::new("SubagentStop", MatcherSubject::AnyName, true),
    Event::new("UserPromptSubmit", MatcherSubject::None, true),
    Event::new("PreModelRequest", MatcherSubject::None, false),
    Event::new("PostModelRequest", MatcherSubject::None, false),
    Event::new("Stop", MatcherSubject::None, true),
    Event::new("Interrupt", MatcherSubject::None, false),
];

pub(super) static TOOLS: [&str; 8] = [
    "Bash",
    "apply_patch",
    "Write",
    "Edit",
    "spawn_agent",
    "Agent",
    "update_plan",
    "view_image",
];

/// A tool also answers to Claude Code's names for it.
pub(super) const ALIASES: [(&str, &str); 3] = [
    ("Write", "apply_patch"),
    ("Edit", "apply_patch"),
    ("Agent", "spawn_agent"),
];

pub(super) fn find(name: &str) -> Option<&'static Event> {
    EVENTS.iter().find(|event| event.name == name)
}

pub(super) fn matcher(text: &str, subject: MatcherSubject) -> Matcher {
    if text.is_empty() || text == "*" || subject == MatcherSubject::None {
        return Matcher::Everything;
    }
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_|".contains(c))
    {
        let names: Vec<_> = text.split('|').collect();
        let tools = ALIASES
            .iter()
            .filter(|(alias, _)| names.contains(alias))
            .map(|(_, tool)| tool);
        return Matcher::Names(
            names
                .iter()
                .chain(tools)
                .map(|name| (*name).into())
                .collect(),
        );
    }
    match regex::Regex::new(text) {
        Ok(regex) => Matcher::Pattern(Box::new(move |name| {
            regex.is_match(name)
                || ALIASES
                    .iter()
                    .any(|(alias, tool)| *tool == name && regex.is_match(alias))
        })),
        Err(error) => {
            let cause = error.to_string();
            Matcher::Invalid(cause.rsplit("error: ").next().unwrap_or_default().into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_exact_and_anything_else_is_a_regex() {
        let matches = |text, tool| matcher(text, MatcherSubject::Tool).matches(tool);
        assert!(
            ["", "*", "Bash", "Read|Bash", "^B", "(?i)bash"]
                .into_iter()
                .all(|text| matches(text, "Bash"))
        );
        assert!(
            !["Bas", "bash", "Bash, Read", "(?!x)Bash"]
                .into_iter()
                .any(|text| matches(text, "Bash"))
        );
        assert!(matches("Edit|Write", "apply_patch") && matches("^Write$", "apply_patch"));
    }
}
