//! Claude Code's events and tools.

use super::Claude;
use crate::hook::Hook;
use crate::host::{Event, Host, Subject, Unsupported};

const COMPACTION: Subject = Subject::OneOf(&["manual", "auto"]);

pub(super) static EVENTS: [Event; 35] = [
    Event::new("PreToolUse", Subject::Tool, true),
    Event::new("PostToolUse", Subject::Tool, true),
    Event::new("PostToolUseFailure", Subject::Tool, true),
    Event::new("PermissionRequest", Subject::Tool, true).ignoring_exit_2(),
    Event::new("PermissionDenied", Subject::Tool, false),
    Event::new(
        "SessionStart",
        Subject::OneOf(&["startup", "resume", "clear", "compact", "fork"]),
        false,
    ),
    Event::new("SessionEnd", Subject::Open, false),
    Event::new("Setup", Subject::OneOf(&["init", "maintenance"]), false),
    Event::new("PreCompact", COMPACTION, true),
    Event::new("PostCompact", COMPACTION, false),
    Event::new("ConfigChange", Subject::Open, true),
    Event::new("InstructionsLoaded", Subject::Open, false),
    Event::new("DirectoryAdded", Subject::Open, false),
    Event::new("SubagentStart", Subject::Open, false),
    Event::new("SubagentStop", Subject::Open, true),
    Event::new("Notification", Subject::Open, false),
    Event::new("StopFailure", Subject::Open, false),
    Event::new("UserPromptExpansion", Subject::Open, true),
    Event::new("FileChanged", Subject::Open, false),
    Event::new("Elicitation", Subject::Open, true),
    Event::new("ElicitationResult", Subject::Open, true),
    Event::new("PreModelSwitch", Subject::Open, true),
    Event::new("PostModelSwitch", Subject::Open, false),
    Event::new("PreSkillShellCommand", Subject::Open, true),
    Event::new("Interrupt", Subject::Open, false),
    Event::new("UserPromptSubmit", Subject::None, true),
    Event::new("Stop", Subject::None, true),
    Event::new("PostToolBatch", Subject::None, true),
    Event::new("TaskCreated", Subject::None, true),
    Event::new("TaskCompleted", Subject::None, true),
    Event::new("CwdChanged", Subject::None, false),
    Event::new("MessageDisplay", Subject::None, false),
    Event::new("TeammateIdle", Subject::None, true),
    Event::new("WorktreeCreate", Subject::None, true),
    Event::new("WorktreeRemove", Subject::None, false),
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

pub(super) fn unsupported(hook: &Hook) -> Option<Unsupported> {
    let never = |why| {
        Some(Unsupported {
            why,
            is_certain: true,
        })
    };
    let before_servers = "no MCP server is connected yet when the program starts";
    match (hook.kind(), hook.event.as_str()) {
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
                .matcher(hook.matcher_text(), Subject::Open)
                .matches("startup") =>
        {
            Some(Unsupported {
                why: before_servers,
                is_certain: false,
            })
        }
        _ => None,
    }
}
