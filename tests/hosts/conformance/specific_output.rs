//! The events for which Claude Code has a `hookSpecificOutput`.

use hookwright_protocol::HostName;

use super::Host;
use crate::lab::{Claude, Model};
use crate::support::{Sandbox, hooks, json};

/// Claude Code checks an answer's shape before it compares the name with the event, so one prompt tries every name.
#[test]
fn claude_and_fire_reject_the_same_event_names() {
    let sandbox = Sandbox::new();
    let events = HostName::Claude.spec().events;
    let commands: Vec<_> = events
        .iter()
        .map(|event| {
            format!(
                "echo '{}'",
                json!({"hookSpecificOutput": {"hookEventName": event.name}})
            )
        })
        .collect();
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();
    Host::Claude.declare(&sandbox, &hooks("UserPromptSubmit", &commands));

    let session = Claude(&sandbox).turn(&Model::default());
    let fired = Host::Claude
        .fire(&sandbox, "UserPromptSubmit", ".", &[])
        .to_string();

    assert_eq!(session.hooks.len(), events.len(), "{session:?}");
    for event in events {
        let is_rejected = session.hooks.iter().any(|hook| {
            hook.stdout.contains(&format!("\"{}\"", event.name))
                && hook.stderr.contains("hookEventName: expected one of")
        });
        let is_rejected_by_fire =
            fired.contains(&format!("no `hookSpecificOutput` for {}\"", event.name));
        assert_eq!(is_rejected_by_fire, is_rejected, "{}", event.name);
    }
}
