//! What to make of a name that is not exactly one of the host's events.

use crate::hosts::Host;

/// The name without its capitals and separators.
pub fn normalize_event_name(name: &str) -> String {
    name.replace(['-', '_', ' '], "").to_lowercase()
}

/// Whether it is written as events are, so that a newer host might have it.
pub fn could_be_newer_event(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic)
}

/// Whether it is neither an event's name, however it is spelt, nor one that a newer host might have.
pub fn is_made_up_event(host: &dyn Host, name: &str) -> bool {
    let normalized = normalize_event_name(name);
    !could_be_newer_event(name)
        && !host
            .events()
            .iter()
            .any(|event| normalize_event_name(event.name) == normalized)
}
