//! An answer whose `hookSpecificOutput` lacks `hookEventName`, so that a host rejects all of it.

use serde_json::Value;

use crate::keys::answer::{
    ADDITIONAL_CONTEXT, BEHAVIOR, DECISION, EVENT_NAME, PERMISSION_DECISION, SPECIFIC_OUTPUT,
};

/// The fields of `hookSpecificOutput` that hold a text for the model or the user, and decide nothing.
const TEXT_FIELDS: [&str; 4] = [
    ADDITIONAL_CONTEXT,
    "permissionDecisionReason",
    "reason",
    "message",
];

/// The answer with its event's name. `None` if it has one, or if it must stay rejected: see [`grants_nothing`].
pub fn with_event_name(mut answer: Value, event: &str) -> Option<Value> {
    if !grants_nothing(&answer) {
        return None;
    }
    let specific = answer.get_mut(SPECIFIC_OUTPUT)?.as_object_mut()?;
    if specific.contains_key(EVENT_NAME) {
        return None;
    }
    specific.insert(EVENT_NAME.into(), event.into());
    Some(answer)
}

/// Whether the answer does no more than refuse, ask or inform.
///
/// An `allow` that takes effect skips the host's permission prompt, and a rewritten input has been seen by no other
/// guard. A field that is not known here may do the like.
pub fn grants_nothing(answer: &Value) -> bool {
    let is_harmless = |(key, value): (&String, &Value)| match key.as_str() {
        PERMISSION_DECISION => value == "deny" || value == "ask",
        DECISION => is_refusal(value),
        key => TEXT_FIELDS.contains(&key),
    };
    let specific = answer[SPECIFIC_OUTPUT].as_object();
    specific.is_some_and(|fields| fields.iter().all(is_harmless))
        && answer.get(DECISION).is_none_or(is_refusal)
}

fn is_refusal(decision: &Value) -> bool {
    decision == "block" || decision == "deny" || decision[BEHAVIOR] == "deny"
}
