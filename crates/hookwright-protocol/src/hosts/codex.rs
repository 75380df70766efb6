//! Codex, as measured on 0.177.3.

use std::time::Duration;

use crate::event::{Event, EventKind as Kind, MatcherSubject as Subject, RefusalForm as Form};
use crate::shell::{ShellSpec, UnixShell, WindowsShell};
use crate::spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, ToolSpec, WorkingDirPolicy,
};
use crate::variable::{Meaning, Pasting, Variable};

pub static SPEC: HostSpec = HostSpec {
    name: "codex",
    display_name: "Codex",
    is_measured: true,
    events: EVENTS,
    tools: ToolSpec {
        names: TOOLS,
        aliases: &[
            ("Write", "apply_patch"),
            ("Edit", "apply_patch"),
            ("Agent", "spawn_agent"),
        ],
        shell: "Bash",
        powershell: None,
    },
    variables: &[
        Variable::new("PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("CLAUDE_PLUGIN_ROOT", Meaning::PluginRoot, Pasting::Raw),
        Variable::new("PLUGIN_DATA", Meaning::PluginData, Pasting::Raw),
        Variable::new("CLAUDE_PLUGIN_DATA", Meaning::PluginData, Pasting::Raw),
    ],
    expands_variables_in_settings: false,
    shell: ShellSpec {
        unix: UnixShell::Login,
        windows: WindowsShell::PowerShell,
        powershell_flags: &["-NoProfile", "-Command"],
        powershell_suffix_on_windows: "\nif ($?) { exit 0 }\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\nexit 1",
        powershell_suffix_elsewhere: "",
    },
    working_dir: WorkingDirPolicy::WhereStarted,
    entry: EntrySchema {
        nesting: Nesting::Grouped,
        command_keys: &["command", "commandWindows", "command_windows"],
        timeout_keys: &["timeout"],
        timeout_unit: Duration::from_secs(1),
        has_condition: false,
        has_async: true,
        has_on_failure: true,
        allows_comments: false,
    },
    folders: FolderSpec {
        name: ".codex",
        variables: &["CODEX_HOME"],
        plugin_manifest: ".codex-plugin/plugin.json",
        names_plugins_by_version: true,
        installs_from_lock_files: &[],
        worktrees: None,
    },
    refusal_form: None,
    notice_form: NoticeForm::SystemMessage,
    warning_exit_code: 1,
    payloads: PayloadSpec {
        is_own: |signs| signs.has_key("turn_id") && !signs.has_key("prompt_id"),
        marker_variable: None,
        events_by_key: &[],
    },
    blocks_on_start_failure: false,
};

const COMPACTION: Subject = Subject::OneOf(&["manual", "auto"]);

#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new("PreToolUse", Kind::BeforeTool, Subject::Tool).blockable(Form::PermissionDecision),
    Event::new("PermissionRequest", Kind::Permission, Subject::Tool).blockable(Form::DenyBehavior),
    Event::new("PostToolUse", Kind::AfterTool, Subject::Tool).blockable(Form::Block),
    Event::new("SessionStart", Kind::SessionStart, Subject::OneOf(&["startup", "resume", "clear", "compact", "fork"])),
    Event::new("SessionEnd", Kind::Other, Subject::AnyName),
    Event::new("PreCompact", Kind::Other, COMPACTION),
    Event::new("PostCompact", Kind::Other, COMPACTION),
    Event::new("SubagentStart", Kind::SessionStart, Subject::AnyName),
    Event::new("SubagentStop", Kind::Stop, Subject::AnyName).blockable(Form::Block),
    Event::new("UserPromptSubmit", Kind::Prompt, Subject::None).blockable(Form::Block),
    Event::new("PreModelRequest", Kind::Other, Subject::None),
    Event::new("PostModelRequest", Kind::Other, Subject::None),
    Event::new("Stop", Kind::Stop, Subject::None).blockable(Form::Block),
    Event::new("Interrupt", Kind::Other, Subject::None),
];

const TOOLS: &[&str] = &[
    "Bash",
    "apply_patch",
    "Write",
    "Edit",
    "spawn_agent",
    "Agent",
    "update_plan",
    "view_image",
];
