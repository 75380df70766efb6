//! GitHub Copilot CLI, as measured on 1.0.102.

use std::time::Duration;

use crate::event::{Event, EventKind as Kind, MatcherSubject as Subject, RefusalForm as Form};
use crate::shell::{ShellSpec, UnixShell, WindowsShell};
use crate::spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, SenderSigns, ToolSpec,
    WorkingDirPolicy,
};
use crate::variable::{Meaning, Pasting, Variable};

const MARKER: &str = "COPILOT_CLI";

pub static SPEC: HostSpec = HostSpec {
    name: "copilot",
    display_name: "Copilot CLI",
    is_measured: true,
    events: EVENTS,
    tools: ToolSpec {
        names: TOOLS,
        aliases: &[
            ("Bash", "bash"),
            ("Bash", "powershell"),
            ("Write", "create"),
            ("Edit", "edit"),
            ("Edit", "apply_patch"),
            ("Read", "view"),
            ("Grep", "grep"),
            ("Grep", "rg"),
            ("Glob", "glob"),
            ("Agent", "task"),
            ("Task", "task"),
            ("WebFetch", "web_fetch"),
        ],
        shell: "bash",
        powershell: None,
    },
    variables: &[
        Variable::new("PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("CLAUDE_PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("COPILOT_PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Never),
        Variable::new("CLAUDE_PLUGIN_DATA", Meaning::PluginData, Pasting::Raw),
        Variable::new("COPILOT_PLUGIN_DATA", Meaning::PluginData, Pasting::Raw),
        Variable::new(
            "COPILOT_PROJECT_DIR",
            Meaning::Project,
            Pasting::RawInPlugin,
        ),
        Variable::new("CLAUDE_PROJECT_DIR", Meaning::Project, Pasting::RawInPlugin),
    ],
    expands_variables_in_settings: false,
    shell: ShellSpec {
        unix: UnixShell::Bash,
        windows: WindowsShell::PowerShell,
        powershell_flags: &["-nop", "-nol", "-c"],
        powershell_suffix_on_windows: "",
        powershell_suffix_elsewhere: "",
    },
    working_dir: WorkingDirPolicy::ProjectRoot,
    entry: EntrySchema {
        nesting: Nesting::Flat,
        command_keys: &[
            "command",
            "bash",
            "powershell",
            "linux",
            "osx",
            "windows",
            "exec",
            "args",
        ],
        timeout_keys: &["timeoutSec", "timeout"],
        timeout_unit: Duration::from_secs(1),
        has_condition: false,
        has_async: false,
        has_on_failure: false,
        allows_comments: false,
    },
    folders: FolderSpec {
        name: ".copilot",
        variables: &["COPILOT_HOME"],
        plugin_manifest: ".github/plugin/plugin.json",
        names_plugins_by_version: false,
        installs_from_lock_files: &[],
        worktrees: None,
    },
    refusal_form: None,
    notice_form: NoticeForm::ProgressLine,
    warning_exit_code: 2,
    payloads: PayloadSpec {
        is_own: is_own_payload,
        marker_variable: Some(MARKER),
        events_by_key: EVENTS_BY_KEY,
    },
    blocks_on_start_failure: false,
};

/// The spelling of an event chooses its payload, its matcher's rules and the answers that count.
#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new("PreToolUse", Kind::BeforeTool, Subject::Tool).blockable(Form::TopLevelPermissionDecision).failing_closed(),
    Event::new("PermissionRequest", Kind::Permission, Subject::Tool).blockable(Form::TopLevelBehavior).failing_closed(),
    Event::new("PostToolUse", Kind::AfterTool, Subject::Tool).blocked_by_json(Form::Block),
    Event::new("PostToolUseFailure", Kind::AfterTool, Subject::Tool),
    Event::new("PreMcpToolCall", Kind::Other, Subject::AnyName),
    Event::new("SessionStart", Kind::SessionStart, Subject::None),
    Event::new("SessionEnd", Kind::Other, Subject::None),
    Event::new("UserPromptSubmit", Kind::Prompt, Subject::None).blocked_by_json(Form::Block),
    Event::new("Stop", Kind::Stop, Subject::None).blocked_by_json(Form::Block),
    Event::new("SubagentStart", Kind::SessionStart, Subject::AnyName),
    Event::new("SubagentStop", Kind::Stop, Subject::None).blocked_by_json(Form::Block),
    Event::new("PreCompact", Kind::Other, Subject::AnyName),
    Event::new("Notification", Kind::Other, Subject::AnyName),
    Event::new("ErrorOccurred", Kind::Other, Subject::None),
    Event::new("preToolUse", Kind::BeforeTool, Subject::Tool).blockable(Form::TopLevelPermissionDecision).failing_closed(),
    Event::new("permissionRequest", Kind::Permission, Subject::Tool).blockable(Form::TopLevelBehavior).failing_closed(),
    Event::new("postToolUse", Kind::AfterTool, Subject::Tool).blocked_by_json(Form::Block),
    Event::new("postToolUseFailure", Kind::AfterTool, Subject::Tool),
    Event::new("preMcpToolCall", Kind::Other, Subject::AnyName),
    Event::new("sessionStart", Kind::SessionStart, Subject::None),
    Event::new("sessionEnd", Kind::Other, Subject::None),
    Event::new("userPromptSubmitted", Kind::Prompt, Subject::None).blocked_by_json(Form::Block),
    Event::new("userPromptTransformed", Kind::Other, Subject::None),
    Event::new("agentStop", Kind::Stop, Subject::None).blocked_by_json(Form::Block),
    Event::new("subagentStart", Kind::SessionStart, Subject::AnyName),
    Event::new("subagentStop", Kind::Stop, Subject::None).blocked_by_json(Form::Block),
    Event::new("preCompact", Kind::Other, Subject::AnyName),
    Event::new("notification", Kind::Other, Subject::AnyName),
    Event::new("errorOccurred", Kind::Other, Subject::None),
];

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "bash", "powershell", "create", "edit", "apply_patch", "view", "grep", "rg", "glob", "task", "web_fetch",
    "read_bash", "stop_bash", "list_bash", "read_agent", "list_agents", "write_agent", "skill", "sql",
];

/// Most payloads in camelCase do not name their event.
const EVENTS_BY_KEY: &[(&str, &str)] = &[
    ("toolResult", "postToolUse"),
    ("errorContext", "errorOccurred"),
    ("error", "postToolUseFailure"),
    ("toolArgs", "preToolUse"),
    ("serverName", "preMcpToolCall"),
    ("response", "subagentStop"),
    ("stopReason", "agentStop"),
    ("agentName", "subagentStart"),
    ("transformedPrompt", "userPromptTransformed"),
    ("prompt", "userPromptSubmitted"),
    ("trigger", "preCompact"),
    ("source", "sessionStart"),
    ("reason", "sessionEnd"),
];

/// Claude Code and Codex always name the transcript, and never give the time. Gemini CLI does both.
fn is_own_payload(signs: &SenderSigns) -> bool {
    if signs.has_key("sessionId") {
        return true;
    }
    let is_own_event = signs.event.is_none_or(|event| SPEC.event(event).is_some());
    match (signs.has_key("transcript_path"), signs.has_key("timestamp")) {
        _ if !is_own_event => false,
        (false, true) => signs.event.is_some() || (signs.has_variable)(MARKER),
        (true, true) => signs.has_key("stop_reason") || signs.has_key("custom_instructions"),
        (false, false) => (signs.has_variable)(MARKER),
        (true, false) => false,
    }
}
