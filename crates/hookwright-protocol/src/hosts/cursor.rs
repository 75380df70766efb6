//! Cursor, from its documentation of 2026-08-16 and the source of `@cursor/sdk` 1.5.3. Nothing here was measured.

use std::time::Duration;

use crate::event::{Event, EventKind as Kind, MatcherSubject as Subject, RefusalForm as Form};
use crate::shell::{ShellSpec, UnixShell, WindowsShell};
use crate::spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, SenderSigns, ToolSpec,
    WorkingDirPolicy,
};
use crate::variable::{Meaning, Pasting, Variable};

pub static SPEC: HostSpec = HostSpec {
    name: "cursor",
    display_name: "Cursor",
    is_measured: false,
    events: EVENTS,
    tools: ToolSpec {
        names: TOOLS,
        aliases: &[],
        shell: "Shell",
        powershell: None,
    },
    variables: &[
        Variable::new("CURSOR_PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("CLAUDE_PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("CURSOR_PROJECT_DIR", Meaning::Project, Pasting::Never),
        Variable::new("CLAUDE_PROJECT_DIR", Meaning::Project, Pasting::Never),
    ],
    expands_variables_in_settings: false,
    shell: ShellSpec {
        unix: UnixShell::Login,
        windows: WindowsShell::PowerShell,
        powershell_flags: &[
            "-NoProfile",
            "-NonInteractive",
            "-ExecutionPolicy",
            "Bypass",
            "-Command",
        ],
        // It adds a longer form of this, and only after what looks like a native program.
        powershell_suffix_on_windows: "; if ($LASTEXITCODE) { exit $LASTEXITCODE }",
        powershell_suffix_elsewhere: "",
    },
    working_dir: WorkingDirPolicy::ProjectRoot,
    entry: EntrySchema {
        nesting: Nesting::Flat,
        command_keys: &["command"],
        timeout_keys: &["timeout"],
        timeout_unit: Duration::from_secs(1),
        has_condition: false,
        has_async: false,
        has_on_failure: false,
        allows_comments: true,
    },
    folders: FolderSpec {
        name: ".cursor",
        variables: &[],
        plugin_manifest: ".cursor-plugin/plugin.json",
        names_plugins_by_version: true,
        installs_from_lock_files: &[],
        worktrees: None,
    },
    refusal_form: None,
    notice_form: NoticeForm::None,
    warning_exit_code: 1,
    payloads: PayloadSpec {
        is_own: is_own_payload,
        marker_variable: None,
        events_by_key: &[],
    },
    blocks_on_start_failure: false,
};

#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new("preToolUse", Kind::BeforeTool, Subject::Tool).blockable(Form::Permission),
    Event::new("postToolUse", Kind::AfterTool, Subject::Tool),
    Event::new("postToolUseFailure", Kind::AfterTool, Subject::Tool),
    Event::new("sessionStart", Kind::SessionStart, Subject::None),
    Event::new("sessionEnd", Kind::Other, Subject::None),
    Event::new("beforeSubmitPrompt", Kind::Prompt, Subject::None).blocked_by_exit_2(),
    Event::new("stop", Kind::Stop, Subject::None),
    Event::new("beforeShellExecution", Kind::BeforeTool, Subject::AnyName).blockable(Form::Permission),
    Event::new("afterShellExecution", Kind::AfterTool, Subject::AnyName),
    Event::new("beforeMCPExecution", Kind::BeforeTool, Subject::AnyName).blockable(Form::Permission),
    Event::new("afterMCPExecution", Kind::AfterTool, Subject::AnyName),
    Event::new("beforeReadFile", Kind::BeforeTool, Subject::OneOf(&["Read"])).blockable(Form::Permission),
    Event::new("afterFileEdit", Kind::AfterTool, Subject::OneOf(&["Write"])),
    Event::new("subagentStart", Kind::SessionStart, Subject::AnyName).blockable(Form::Permission),
    Event::new("subagentStop", Kind::Stop, Subject::AnyName),
    Event::new("preCompact", Kind::Other, Subject::None),
    Event::new("afterAgentResponse", Kind::Other, Subject::None),
    Event::new("afterAgentThought", Kind::Other, Subject::None),
    Event::new("beforeTabFileRead", Kind::BeforeTool, Subject::OneOf(&["TabRead"])).blockable(Form::Permission),
    Event::new("afterTabFileEdit", Kind::AfterTool, Subject::OneOf(&["TabWrite"])),
    Event::new("workspaceOpen", Kind::Other, Subject::None),
];

fn is_own_payload(signs: &SenderSigns) -> bool {
    let is_of_another_host = ["sessionId", "timestamp", "transcript_path"]
        .iter()
        .any(|key| signs.has_key(key));
    signs.has_key("cursor_version")
        || ((signs.has_variable)("CURSOR_VERSION") && !is_of_another_host)
}

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "Shell", "Read", "Write", "Grep", "Delete", "Task", "List", "ReadLints", "WebFetch", "WebSearch",
];
