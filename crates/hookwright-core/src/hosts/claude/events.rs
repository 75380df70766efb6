//! The types of handler that Claude Code does not run at some events.

use super::selection::matcher;
use crate::hosts::{MatcherSubject, UnsupportedHandler};
use crate::model::{HandlerKind, Hook};

/// The events that have no conversation for a model to judge.
#[rustfmt::skip]
const WITHOUT_CONVERSATION: [&str; 18] = [
    "SessionStart", "Setup", "SubagentStart", "SessionEnd", "ConfigChange", "CwdChanged", "DirectoryAdded", "Elicitation",
    "ElicitationResult", "FileChanged", "InstructionsLoaded", "MessageDisplay", "Notification", "PostCompact",
    "PreCompact", "StopFailure", "WorktreeCreate", "WorktreeRemove",
];

pub(super) fn unsupported_handler(hook: &Hook) -> Option<UnsupportedHandler> {
    let never = |reason| {
        Some(UnsupportedHandler {
            reason,
            is_certain: true,
        })
    };
    let before_servers = "no MCP server is connected yet when the program starts";
    match (hook.handler.kind, hook.event.as_str()) {
        (HandlerKind::Prompt | HandlerKind::Agent, event)
            if WITHOUT_CONVERSATION.contains(&event) =>
        {
            never("that event has no conversation for a model to judge")
        }
        (HandlerKind::Agent, "PermissionRequest") => {
            never("an agent cannot give the decision that a request needs")
        }
        (HandlerKind::Http, "SessionStart" | "Setup") => never("it sends no request that early"),
        (HandlerKind::McpTool, "Setup") => never(before_servers),
        (HandlerKind::McpTool, "SessionStart")
            if matcher(hook.matcher_text(), MatcherSubject::AnyName).matches("startup") =>
        {
            Some(UnsupportedHandler {
                reason: before_servers,
                is_certain: false,
            })
        }
        _ => None,
    }
}
