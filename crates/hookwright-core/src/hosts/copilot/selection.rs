//! How Copilot CLI reads a matcher, which depends on how the event is spelt.

use hookwright_protocol::{Event, HostName};

use crate::hosts::{Matcher, MatcherSubject};

/// Whether the event has Claude Code's spelling, such as `PreToolUse`, and not Copilot CLI's own `preToolUse`.
pub(super) fn is_pascal_case(event: &str) -> bool {
    event.starts_with(char::is_uppercase)
}

/// At the other events, a matcher is neither validated nor used.
pub(super) fn reads_matcher(event: &Event) -> bool {
    event.matcher_subject != MatcherSubject::None
        && !event.name.eq_ignore_ascii_case("postToolUseFailure")
}

pub(super) fn matcher_at(text: &str, event: &Event) -> Matcher {
    if text.is_empty() || !reads_matcher(event) {
        Matcher::Everything
    } else if is_pascal_case(event.name) {
        pascal_case_matcher(text, event.matcher_subject)
    } else {
        anchored_regex(text)
    }
}

/// Here `*` is allowed, and a tool is also found by Claude Code's name for it.
pub(super) fn pascal_case_matcher(text: &str, subject: MatcherSubject) -> Matcher {
    if text.is_empty() || text == "*" || subject == MatcherSubject::None {
        return Matcher::Everything;
    }
    match anchored_regex(text) {
        Matcher::Pattern(matches) if subject == MatcherSubject::Tool => {
            Matcher::Pattern(Box::new(move |tool| {
                let aliases = HostName::Copilot.spec().aliases_of(tool);
                matches(tool) || aliases.into_iter().any(&matches)
            }))
        }
        other => other,
    }
}

fn anchored_regex(text: &str) -> Matcher {
    Matcher::from_javascript_regex(&format!("^(?:{text})$"))
}
