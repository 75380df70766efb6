//! Claude Code's events and tools.

use crate::host::{Event, Subject};

const fn event(name: &'static str, subject: Subject, can_block: bool) -> Event {
    Event { name, subject, can_block }
}

const COMPACTION: Subject = Subject::OneOf(&["manual", "auto"]);

pub(super) static EVENTS: [Event; 35] = [
    event("PreToolUse", Subject::Tool, true),
    event("PostToolUse", Subject::Tool, true),
    event("PostToolUseFailure", Subject::Tool, false),
    event("PermissionRequest", Subject::Tool, true),
    event("PermissionDenied", Subject::Tool, false),
    event("SessionStart", Subject::OneOf(&["startup", "resume", "clear", "compact", "fork"]), false),
    event("SessionEnd", Subject::Open, false),
    event("Setup", Subject::OneOf(&["init", "maintenance"]), false),
    event("PreCompact", COMPACTION, true),
    event("PostCompact", COMPACTION, false),
    event("ConfigChange", Subject::Open, true),
    event("InstructionsLoaded", Subject::Open, false),
    event("DirectoryAdded", Subject::Open, false),
    event("SubagentStart", Subject::Open, false),
    event("SubagentStop", Subject::Open, true),
    event("Notification", Subject::Open, false),
    event("StopFailure", Subject::Open, false),
    event("UserPromptExpansion", Subject::Open, true),
    event("FileChanged", Subject::Open, false),
    event("Elicitation", Subject::Open, true),
    event("ElicitationResult", Subject::Open, true),
    event("PreModelSwitch", Subject::Open, true),
    event("PostModelSwitch", Subject::Open, false),
    event("PreSkillShellCommand", Subject::Open, true),
    event("Interrupt", Subject::Open, false),
    event("UserPromptSubmit", Subject::None, true),
    event("Stop", Subject::None, true),
    event("PostToolBatch", Subject::None, true),
    event("TaskCreated", Subject::None, true),
    event("TaskCompleted", Subject::None, true),
    event("CwdChanged", Subject::None, false),
    event("MessageDisplay", Subject::None, false),
    event("TeammateIdle", Subject::None, true),
    event("WorktreeCreate", Subject::None, true),
    event("WorktreeRemove", Subject::None, false),
];

#[rustfmt::skip]
pub(super) static TOOLS: [&str; 26] = [
    "Bash", "PowerShell", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Glob", "Grep", "WebFetch", "WebSearch",
    "Agent", "Task", "Skill", "TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TaskCreate",
    "TaskUpdate", "TaskList", "TaskGet", "TaskOutput", "TaskStop", "ToolSearch", "LSP",
];
