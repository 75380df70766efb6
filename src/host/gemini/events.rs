//! Gemini CLI's events and tools.

use crate::host::{Event, Subject};

pub(super) static EVENTS: [Event; 11] = [
    Event::new("BeforeTool", Subject::Tool, true),
    Event::new("AfterTool", Subject::Tool, true),
    Event::new(
        "SessionStart",
        Subject::OneOf(&["startup", "resume", "clear"]),
        false,
    ),
    Event::new(
        "SessionEnd",
        Subject::OneOf(&["exit", "clear", "logout", "prompt_input_exit", "other"]),
        false,
    ),
    Event::new("PreCompress", Subject::OneOf(&["manual", "auto"]), false),
    Event::new("BeforeAgent", Subject::None, true),
    Event::new("AfterAgent", Subject::None, true),
    Event::new("BeforeModel", Subject::None, true),
    Event::new("AfterModel", Subject::None, true),
    Event::new("BeforeToolSelection", Subject::None, false),
    Event::new("Notification", Subject::None, false),
];

#[rustfmt::skip]
pub(super) static TOOLS: [&str; 21] = [
    "run_shell_command", "read_file", "read_many_files", "write_file", "replace", "list_directory", "glob",
    "grep_search", "web_fetch", "google_web_search", "write_todos", "activate_skill", "invoke_agent", "ask_user",
    "complete_task", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "list_mcp_resources",
    "read_mcp_resource", "update_topic",
];
