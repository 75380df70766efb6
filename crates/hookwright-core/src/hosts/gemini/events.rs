//! Gemini CLI's events and tools.

use crate::hosts::{Event, MatcherSubject};

pub(super) static EVENTS: [Event; 11] = [
    Event::new("BeforeTool", MatcherSubject::Tool, true),
    Event::new("AfterTool", MatcherSubject::Tool, true),
    Event::new(
        "SessionStart",
        MatcherSubject::OneOf(&["startup", "resume", "clear"]),
        false,
    ),
    Event::new(
        "SessionEnd",
        MatcherSubject::OneOf(&["exit", "clear", "logout", "prompt_input_exit", "other"]),
        false,
    ),
    Event::new(
        "PreCompress",
        MatcherSubject::OneOf(&["manual", "auto"]),
        false,
    ),
    Event::new("BeforeAgent", MatcherSubject::None, true),
    Event::new("AfterAgent", MatcherSubject::None, true),
    Event::new("BeforeModel", MatcherSubject::None, true),
    Event::new("AfterModel", MatcherSubject::None, true),
    Event::new("BeforeToolSelection", MatcherSubject::None, false),
    Event::new("Notification", MatcherSubject::None, false),
];

#[rustfmt::skip]
pub(super) static TOOLS: [&str; 21] = [
    "run_shell_command", "read_file", "read_many_files", "write_file", "replace", "list_directory", "glob",
    "grep_search", "web_fetch", "google_web_search", "write_todos", "activate_skill", "invoke_agent", "ask_user",
    "complete_task", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "list_mcp_resources",
    "read_mcp_resource", "update_topic",
];
