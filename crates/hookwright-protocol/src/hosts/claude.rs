//! Claude Code, as measured on 2.1.358.

use std::time::Duration;

use crate::event::{Event, EventKind as Kind, MatcherSubject as Subject, RefusalForm as Form};
use crate::shell::{ShellSpec, UnixShell, WindowsShell};
use crate::spec::{
    EntrySchema, FolderSpec, HostSpec, Nesting, NoticeForm, PayloadSpec, PowerShellTool, ToolSpec,
    WorkingDirPolicy,
};
use crate::variable::{Meaning, Pasting, Variable};

pub static SPEC: HostSpec = HostSpec {
    name: "claude",
    display_name: "Claude Code",
    is_measured: true,
    events: EVENTS,
    tools: ToolSpec {
        names: TOOLS,
        aliases: &[("Task", "Agent")],
        shell: "Bash",
        powershell: Some(PowerShellTool {
            name: "PowerShell",
            switch_variable: "CLAUDE_CODE_USE_POWERSHELL_TOOL",
        }),
    },
    variables: &[
        Variable::new(
            "CLAUDE_PLUGIN_ROOT",
            Meaning::PluginRoot,
            Pasting::InExecForm,
        ),
        Variable::new(
            "CLAUDE_PLUGIN_DATA",
            Meaning::PluginData,
            Pasting::InExecForm,
        ),
        Variable::new("CLAUDE_PROJECT_DIR", Meaning::Project, Pasting::InExecForm),
        Variable::new("CLAUDE_CODE_SESSION_ID", Meaning::SessionId, Pasting::Never),
    ],
    expands_variables_in_settings: false,
    shell: ShellSpec {
        unix: UnixShell::Sh,
        windows: WindowsShell::GitBash,
        powershell_flags: &[
            "-NoProfile",
            "-NonInteractive",
            "-ExecutionPolicy",
            "Bypass",
            "-Command",
        ],
        powershell_suffix_on_windows: KEEP_EXIT_2,
        powershell_suffix_elsewhere: KEEP_EXIT_2,
    },
    working_dir: WorkingDirPolicy::FollowsAgent,
    entry: EntrySchema {
        nesting: Nesting::Grouped,
        // The last two are for Copilot CLI, which reads the same files.
        command_keys: &["command", "args", "bash", "powershell"],
        timeout_keys: &["timeout"],
        timeout_unit: Duration::from_secs(1),
        has_condition: true,
        has_async: true,
        has_on_failure: true,
        allows_comments: false,
    },
    folders: FolderSpec {
        name: ".claude",
        variables: &["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PLUGIN_CACHE_DIR"],
        plugin_manifest: ".claude-plugin/plugin.json",
        names_plugins_by_version: true,
        // It refuses the lock files of yarn and pnpm, and bun's binary one.
        installs_from_lock_files: &["package-lock.json", "npm-shrinkwrap.json", "bun.lock"],
        worktrees: Some(".claude/worktrees"),
    },
    refusal_form: None,
    notice_form: NoticeForm::SystemMessage,
    warning_exit_code: 1,
    payloads: PayloadSpec {
        is_own: |_| true,
        marker_variable: None,
        events_by_key: &[],
    },
    blocks_on_start_failure: false,
};

const KEEP_EXIT_2: &str = "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }";

const COMPACTION: Subject = Subject::OneOf(&["manual", "auto"]);

#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new("PreToolUse", Kind::BeforeTool, Subject::Tool).blockable(Form::PermissionDecision),
    Event::new("PostToolUse", Kind::AfterTool, Subject::Tool).blockable(Form::Block),
    Event::new("PostToolUseFailure", Kind::AfterTool, Subject::Tool).blockable(Form::Block),
    Event::new("PermissionRequest", Kind::Permission, Subject::Tool).blocked_by_json(Form::DenyBehavior),
    Event::new("PermissionDenied", Kind::Other, Subject::Tool),
    Event::new("SessionStart", Kind::SessionStart, Subject::OneOf(&["startup", "resume", "clear", "compact", "fork"])),
    Event::new("SessionEnd", Kind::Other, Subject::AnyName),
    Event::new("Setup", Kind::Other, Subject::OneOf(&["init", "maintenance"])),
    Event::new("PreCompact", Kind::Other, COMPACTION).blockable(Form::Block),
    Event::new("PostCompact", Kind::Other, COMPACTION),
    Event::new("ConfigChange", Kind::Other, Subject::AnyName).blockable(Form::Block),
    Event::new("InstructionsLoaded", Kind::Other, Subject::AnyName),
    Event::new("DirectoryAdded", Kind::Other, Subject::AnyName),
    Event::new("SubagentStart", Kind::SessionStart, Subject::AnyName),
    Event::new("SubagentStop", Kind::Stop, Subject::AnyName).blockable(Form::Block),
    Event::new("Notification", Kind::Other, Subject::AnyName),
    Event::new("StopFailure", Kind::Other, Subject::AnyName),
    Event::new("UserPromptExpansion", Kind::Prompt, Subject::AnyName).blockable(Form::Block),
    Event::new("FileChanged", Kind::Other, Subject::AnyName),
    Event::new("Elicitation", Kind::Other, Subject::AnyName).blocked_by_exit_2(),
    Event::new("ElicitationResult", Kind::Other, Subject::AnyName).blocked_by_exit_2(),
    Event::new("PreModelSwitch", Kind::Other, Subject::AnyName).blocked_by_exit_2(),
    Event::new("PostModelSwitch", Kind::Other, Subject::AnyName),
    Event::new("PreSkillShellCommand", Kind::Other, Subject::AnyName).blocked_by_exit_2(),
    Event::new("Interrupt", Kind::Other, Subject::AnyName),
    Event::new("UserPromptSubmit", Kind::Prompt, Subject::None).blockable(Form::Block),
    Event::new("Stop", Kind::Stop, Subject::None).blockable(Form::Block),
    Event::new("PostToolBatch", Kind::Other, Subject::None).blockable(Form::Block),
    Event::new("TaskCreated", Kind::Other, Subject::None).blocked_by_exit_2(),
    Event::new("TaskCompleted", Kind::Other, Subject::None).blocked_by_exit_2(),
    Event::new("CwdChanged", Kind::Other, Subject::None),
    Event::new("MessageDisplay", Kind::Other, Subject::None),
    Event::new("TeammateIdle", Kind::Other, Subject::None).blocked_by_exit_2(),
    Event::new("WorktreeCreate", Kind::Other, Subject::None).blocked_by_exit_2(),
    Event::new("WorktreeRemove", Kind::Other, Subject::None),
];

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "Bash", "PowerShell", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Glob", "Grep", "WebFetch", "WebSearch",
    "Agent", "Task", "Skill", "TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TaskCreate",
    "TaskUpdate", "TaskList", "TaskGet", "TaskOutput", "TaskStop", "ToolSearch", "LSP",
];
