//! What the author of an answer meant by it, whether or not a host takes it that way.

use serde_json::Value;

use crate::event::EventKind;
use crate::keys::answer::{
    ADDITIONAL_CONTEXT, BEHAVIOR, CONTINUE, DECISION, PERMISSION_DECISION, SPECIFIC_OUTPUT,
    SYSTEM_MESSAGE,
};

const DECIDING_KEYS: [&str; 7] = [
    DECISION,
    PERMISSION_DECISION,
    BEHAVIOR,
    "permission_decision",
    "permission",
    "action",
    "result",
];
const REFUSING_VALUES: [&str; 5] = ["block", "deny", "blocked", "denied", "reject"];
const REASON_KEYS: [&str; 5] = [
    "reason",
    "permissionDecisionReason",
    "message",
    "stopReason",
    SYSTEM_MESSAGE,
];

/// How a message says that an action is refused.
const REFUSING_WORDS: [&str; 12] = [
    "blocked",
    "blocking",
    "block:",
    "denied",
    "forbidden",
    "not allowed",
    "not permitted",
    "prohibited",
    "refusing",
    "refused",
    "rejected",
    "⛔",
];
/// With one of these, those words tell of something else.
const OTHER_MEANINGS: [&str; 11] = [
    "non-blocking",
    "not blocked",
    "not blocking",
    "unblocked",
    "would be",
    "would have",
    "permission denied",
    "connection refused",
    "warning",
    "advisory",
    "usage:",
];

/// The fields of an answer, and of the objects just inside it.
fn fields(answer: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let specific = &answer[SPECIFIC_OUTPUT];
    [answer, specific, &specific[DECISION], &answer[DECISION]]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten()
}

/// The field by which an answer means to refuse, as it is written.
pub fn refusing_field(answer: &Value, kind: EventKind) -> Option<String> {
    let is_before = matches!(kind, EventKind::BeforeTool | EventKind::Permission);
    let refuses = |(key, value): &(&String, &Value)| match (key.as_str(), value) {
        (key, Value::String(word)) => {
            DECIDING_KEYS.contains(&key)
                && REFUSING_VALUES
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(word))
        }
        ("block" | "blocked" | "deny", Value::Bool(is_set)) => *is_set,
        ("allow" | "allowed" | "approve" | "approved", Value::Bool(is_set)) => !is_set,
        (CONTINUE, Value::Bool(is_set)) => !is_set && is_before,
        _ => false,
    };
    fields(answer)
        .find(refuses)
        .map(|(key, value)| format!("\"{key}\": {value}"))
}

/// The first key under which an answer gives a reason.
pub fn reason_key(answer: &Value) -> Option<&str> {
    let is_reason = |(key, value): &(&String, &Value)| {
        REASON_KEYS.contains(&key.as_str()) && value.as_str().is_some_and(|text| !text.is_empty())
    };
    fields(answer).find(is_reason).map(|(key, _)| key.as_str())
}

/// Whether an answer means to tell the model something.
pub fn adds_context(answer: &Value) -> bool {
    fields(answer).any(|(key, value)| key == ADDITIONAL_CONTEXT && value != "")
}

/// Whether an answer means to tell the user something.
pub fn has_notice(answer: &Value) -> bool {
    fields(answer).any(|(key, value)| key == SYSTEM_MESSAGE && value != "")
}

/// Whether a message for people says that something is refused.
pub fn says_refused(message: &str) -> bool {
    let message = message.to_lowercase();
    let has_word = |word: &&str| {
        message
            .match_indices(*word)
            .any(|(start, _)| !message[..start].ends_with(|c: char| c.is_alphabetic() || c == '_'))
    };
    REFUSING_WORDS.iter().any(has_word)
        && !OTHER_MEANINGS.iter().any(|words| message.contains(words))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_refusal_is_taken_for_one() {
        assert!(says_refused("BLOCKED: no force push") && says_refused("rm -rf is not allowed"));
        assert!(
            !says_refused("lint failed (non-blocking)") && !says_refused("open: Permission denied")
        );
        let stops = json!({"continue": false});
        assert_eq!(
            refusing_field(&stops, EventKind::BeforeTool).as_deref(),
            Some("\"continue\": false")
        );
        assert_eq!(refusing_field(&stops, EventKind::Stop), None);
    }
}
