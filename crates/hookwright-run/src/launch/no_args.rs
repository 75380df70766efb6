//! What a launcher says when a host starts it with no arguments, as one does that drops an entry's `args`.
//!
//! The hook behind it may be a guard, so this must never look like a hook that had no objection.

use std::process::ExitCode;

use serde_json::json;

use super::answer::{deny_for_copilot, print_json, write_streams};
use super::compatible_host::CompatibleHost;
use super::payload::PendingPayload;
use crate::runtime::Environment;

const NO_ARGS_MESSAGE: &str = "hookwright was started without arguments, so the hook behind it did not run. \
    If a hook did that, its host is too old to pass `args`: update it, or run `hookwright restore` in a terminal.";

pub fn report_missing_args() -> ExitCode {
    let facts = PendingPayload::read_fields_from_stdin();
    let Some(guest) = CompatibleHost::detect(&facts, &Environment::current()) else {
        return print_json(&json!({"systemMessage": NO_ARGS_MESSAGE}));
    };
    let host = if guest == CompatibleHost::Copilot {
        "Copilot CLI"
    } else {
        "Cursor"
    };
    let reason = format!(
        "hookwright was started without arguments, so the hook behind it did not run: {host} drops a hook's `args`. \
         Run `hookwright patch` in this project. If the hook is a plugin's, update or disable the plugin."
    );
    // Neither host shows a `systemMessage`. Both show why a tool call was refused.
    match guest {
        CompatibleHost::Copilot => deny_for_copilot(&reason, &facts).unwrap_or_else(|| {
            // At its other events, Copilot CLI 1.0.102 takes exit 2 for a warning and shows stderr.
            write_streams(b"", format!("{reason}\n").as_bytes());
            ExitCode::from(2)
        }),
        CompatibleHost::Cursor if facts.is_event("PreToolUse") => print_json(
            &json!({"permission": "deny", "user_message": reason, "agent_message": reason}),
        ),
        CompatibleHost::Cursor => {
            write_streams(b"", format!("{reason}\n").as_bytes());
            ExitCode::FAILURE
        }
    }
}
