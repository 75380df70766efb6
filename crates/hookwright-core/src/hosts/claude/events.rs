//! Claude Code's events and tools.

use super::Claude;
use crate::hosts::{Event, Host, MatcherSubject, UnsupportedHandler};
use crate::model::Hook;

const COMPACTION: MatcherSubject = MatcherSubject::OneOf(&["manual", "auto"]);

pub(super) static EVENTS: [Event; 35] = [
    Event::new("PreToolUse", MatcherSubject::Tool, true),
    Event::new("PostToolUse", MatcherSubject::Tool, true),
    Event::new("PostToolUseFailure", MatcherSubject::Tool, true),
    Event::new("PermissionRequest", MatcherSubject::Tool, true).ignoring_exit_2(),
    Event::new("PermissionDenied", MatcherSubject::Tool, false),
    Event::new(
        "SessionStart",
        MatcherSubject::OneOf(&["startup", "resume", "clear", "compact", "fork"]),
        false,
    ),
    Event::new("SessionEnd", MatcherSubject::AnyName, false),
    Event::new(
        "Setup",
        MatcherSubject::OneOf(&["init", "maintenance"]),
        false,
    ),
    Event::new("PreCompact", COMPACTION, true),
    Event::new("PostCompact", COMPACTION, false),
    Event::new("ConfigChange", MatcherSubject::AnyName, true),
    Event::new("InstructionsLoaded", MatcherSubject::AnyName, false),
    Event::new("DirectoryAdded", MatcherSubject::AnyName, false),
    Event::new("SubagentStart", MatcherSubject::AnyName, false),
    Event::new("SubagentStop", MatcherSubject::AnyName, true),
    Event::new("Notification", MatcherSubject::AnyName, false),
    Event::new("StopFailure", MatcherSubject::AnyName, false),
    Event::new("UserPromptExpansion", MatcherSubject::AnyName, true),
    Event::new("FileChanged", MatcherSubject::AnyName, false),
    Event::new("Elicitation", MatcherSubject::AnyName, true),
    Event::new("ElicitationResult", MatcherSubject::AnyName, true),
    Event::new("PreModelSwitch", MatcherSubject::AnyName, true),
    Event::new("PostModelSwitch", MatcherSubject::AnyName, false),
    Event::new("PreSkillShellCommand", MatcherSubject::AnyName, true),
    Event::new("Interrupt", MatcherSubject::AnyName, false),
    Event::new("UserPromptSubmit", MatcherSubject::None, true),
    Event::new("Stop", MatcherSubject::None, true),
    Event::new("PostToolBatch", MatcherSubject::None, true),
    Event::new("TaskCreated", MatcherSubject::None, true),
    Event::new("TaskCompleted", MatcherSubject::None, true),
    Event::new("CwdChanged", MatcherSubject::None, false),
    Event::new("MessageDisplay", MatcherSubject::None, false),
    Event::new("TeammateIdle", MatcherSubject::None, true),
    Event::new("WorktreeCreate", MatcherSubject::None, true),
    Event::new("WorktreeRemove", MatcherSubject::None, false),
];

#[rustfmt::skip]
pub(super) static TOOLS: [&str; 26] = [
    "Bash", "PowerShell", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Glob", "Grep", "WebFetch", "WebSearch",
    "Agent", "Task", "Skill", "TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TaskCreate",
    "TaskUpdate", "TaskList", "TaskGet", "TaskOutput", "TaskStop", "ToolSearch", "LSP",
];

/// The events that have no conversation for a model to judge.
#[rustfmt::skip]
const WITHOUT_CONVERSATION: [&str; 18] = [
    "SessionStart", "Setup", "SubagentStart", "SessionEnd", "ConfigChange", "CwdChanged", "DirectoryAdded", "Elicitation",
    "ElicitationResult", "FileChanged", "InstructionsLoaded", "MessageDisplay", "Notification", "PostCompact",
    "PreCompact", "StopFailure", "WorktreeCreate", "WorktreeRemove",
];

pub(super) fn unsupported_handler(hook: &Hook) -> Option<UnsupportedHandler> {
    let never = |why| {
        Some(UnsupportedHandler {
            reason: why,
            is_certain: true,
        })
    };
    let before_servers = "no MCP server is connected yet when the program starts";
    match (hook.handler_type(), hook.event.as_str()) {
        ("prompt" | "agent", event) if WITHOUT_CONVERSATION.contains(&event) => {
            never("that event has no conversation for a model to judge")
        }
        ("agent", "PermissionRequest") => {
            never("an agent cannot give the decision that a request needs")
        }
        ("http", "SessionStart" | "Setup") => never("it sends no request that early"),
        ("mcp_tool", "Setup") => never(before_servers),
        ("mcp_tool", "SessionStart")
            if Claude
                .matcher(hook.matcher_text(), MatcherSubject::AnyName)
                .matches("startup") =>
        {
            Some(UnsupportedHandler {
                reason: before_servers,
                is_certain: false,
            })
        }
        _ => None,
    }
}
