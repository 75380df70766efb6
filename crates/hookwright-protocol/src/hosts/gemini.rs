//! Gemini CLI, as measured on 0.72.0.

use std::time::Duration;

use crate::event::{Event, EventKind as Kind, MatcherSubject as Subject, RefusalForm as Form};
use crate::shell::{ShellSpec, UnixShell, WindowsShell};
use crate::spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, SenderSigns, ToolSpec,
    WorkingDirPolicy,
};
use crate::variable::{Meaning, Pasting, Variable};

pub static SPEC: HostSpec = HostSpec {
    name: "gemini",
    display_name: "Gemini CLI",
    is_measured: true,
    events: EVENTS,
    tools: ToolSpec {
        names: TOOLS,
        aliases: &[],
        shell: "run_shell_command",
        powershell: None,
    },
    variables: &[
        Variable::new("extensionPath", Meaning::PluginRoot, Pasting::AtLoad),
        Variable::new("workspacePath", Meaning::Project, Pasting::AtLoad),
        Variable::new("/", Meaning::PathSeparator, Pasting::AtLoad),
        Variable::new("pathSeparator", Meaning::PathSeparator, Pasting::AtLoad),
        Variable::new("GEMINI_PROJECT_DIR", Meaning::Project, Pasting::Quoted),
        Variable::new("CLAUDE_PROJECT_DIR", Meaning::Project, Pasting::Quoted),
        Variable::new("GEMINI_CWD", Meaning::Project, Pasting::Quoted),
        Variable::new("GEMINI_PLANS_DIR", Meaning::Plans, Pasting::Quoted),
        Variable::new("GEMINI_SESSION_ID", Meaning::SessionId, Pasting::Quoted),
    ],
    expands_variables_in_settings: true,
    shell: ShellSpec {
        unix: UnixShell::Bash,
        windows: WindowsShell::PowerShell,
        powershell_flags: &["-NoProfile", "-NonInteractive", "-Command"],
        powershell_suffix_on_windows: "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }",
        powershell_suffix_elsewhere: "",
    },
    working_dir: WorkingDirPolicy::ProjectRoot,
    entry: EntrySchema {
        nesting: Nesting::Grouped,
        command_keys: &["command"],
        timeout_keys: &["timeout"],
        timeout_unit: Duration::from_millis(1),
        has_condition: false,
        has_async: false,
        has_on_failure: false,
        allows_comments: true,
    },
    folders: FolderSpec {
        name: ".gemini",
        variables: &["GEMINI_CLI_HOME"],
        plugin_manifest: "gemini-extension.json",
        names_plugins_by_version: false,
        installs_from_lock_files: &[],
        worktrees: None,
    },
    refusal_form: Some(Form::Deny),
    notice_form: NoticeForm::SystemMessage,
    warning_exit_code: 1,
    payloads: PayloadSpec {
        is_own: is_own_payload,
        marker_variable: None,
        events_by_key: &[],
    },
    blocks_on_start_failure: true,
};

#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new("BeforeTool", Kind::BeforeTool, Subject::Tool).blockable(Form::Deny),
    Event::new("AfterTool", Kind::AfterTool, Subject::Tool).blockable(Form::Deny),
    Event::new("SessionStart", Kind::SessionStart, Subject::OneOf(&["startup", "resume", "clear"])),
    Event::new("SessionEnd", Kind::Other, Subject::OneOf(&["exit", "clear", "logout", "prompt_input_exit", "other"])),
    Event::new("PreCompress", Kind::Other, Subject::OneOf(&["manual", "auto"])),
    Event::new("BeforeAgent", Kind::Prompt, Subject::None).blockable(Form::Deny),
    Event::new("AfterAgent", Kind::Stop, Subject::None).blockable(Form::Deny),
    Event::new("BeforeModel", Kind::Other, Subject::None).blockable(Form::Deny),
    Event::new("AfterModel", Kind::Other, Subject::None).blockable(Form::Deny),
    Event::new("BeforeToolSelection", Kind::Other, Subject::None),
    Event::new("Notification", Kind::Other, Subject::None),
];

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "run_shell_command", "read_file", "read_many_files", "write_file", "replace", "list_directory", "glob",
    "grep_search", "web_fetch", "google_web_search", "write_todos", "activate_skill", "invoke_agent", "ask_user",
    "complete_task", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "list_mcp_resources",
    "read_mcp_resource", "update_topic",
];

/// Claude Code and Codex never give the time.
fn is_own_payload(signs: &SenderSigns) -> bool {
    let is_own_event = signs.event.is_some_and(|event| SPEC.event(event).is_some());
    is_own_event && signs.has_key("timestamp")
}
