//! The table that describes one host. The rules, `fire` and the launcher all read it.

use std::time::Duration;

use crate::event::{Event, EventKind, RefusalForm};
use crate::shell::ShellSpec;
use crate::variable::{Meaning, Pasting, Variable};

#[derive(Debug)]
pub struct HostSpec {
    /// As it is typed on the command line and stored.
    pub name: &'static str,
    /// What people call it.
    pub display_name: &'static str,
    /// False if it was never run, so that all that is known of it comes from its documentation and source. Its hooks
    /// are then judged and get repairs to their files, and nothing more: no entry is written, and none is run.
    pub is_measured: bool,
    /// A list of events is shown in this order.
    pub events: &'static [Event],
    pub tools: ToolSpec,
    /// The most specific folder comes first.
    pub variables: &'static [Variable],
    /// Whether it replaces every `$NAME` and `${NAME:-default}` in its settings as it loads them.
    pub expands_variables_in_settings: bool,
    pub shell: ShellSpec,
    pub working_dir: WorkingDirPolicy,
    pub entry: EntrySchema,
    pub folders: FolderSpec,
    /// A form of refusal that it takes at every event.
    pub refusal_form: Option<RefusalForm>,
    pub notice_form: NoticeForm,
    /// The exit code that shows stderr and blocks nothing, away from a tool call.
    pub warning_exit_code: u8,
    pub payloads: PayloadSpec,
    /// Whether a hook that cannot start, and says so, blocks the action like one that refuses it.
    pub blocks_on_start_failure: bool,
}

/// How a hook shows the user a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoticeForm {
    /// `systemMessage` in its answer.
    SystemMessage,
    /// A line `{"type": "progress"}` before its answer.
    ProgressLine,
    /// No answer shows one.
    None,
}

/// What tells who has started a hook.
pub struct SenderSigns<'a> {
    pub event: Option<&'a str>,
    /// The keys at the top of the payload.
    pub keys: &'a [Vec<u8>],
    pub has_variable: &'a dyn Fn(&str) -> bool,
}

impl SenderSigns<'_> {
    pub fn has_key(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key.as_bytes())
    }
}

/// How the launcher recognises the host's payloads, for an entry that several hosts read.
#[derive(Debug)]
pub struct PayloadSpec {
    /// The payload should count for more than the variables, since a host inherits another's
    /// variables when it is started from that one's terminal. Hosts are asked from the last in the list to the first.
    pub is_own: fn(&SenderSigns) -> bool,
    /// A variable that is `1` for every hook, by which a script for several hosts can tell this one.
    pub marker_variable: Option<&'static str>,
    /// For a payload that does not name its event: the first of these keys that it has gives the event.
    pub events_by_key: &'static [(&'static str, &'static str)],
}

#[derive(Debug)]
pub struct ToolSpec {
    /// The built-in tools.
    pub names: &'static [&'static str],
    /// Other names by which a matcher finds a tool, each with that tool.
    pub aliases: &'static [(&'static str, &'static str)],
    /// The tool that runs shell commands.
    pub shell: &'static str,
    pub powershell: Option<PowerShellTool>,
}

/// A second tool for shell commands, which is the only one on Windows without Git Bash.
#[derive(Debug)]
pub struct PowerShellTool {
    pub name: &'static str,
    /// The variable that switches it on or off.
    pub switch_variable: &'static str,
}

/// How far a hook can rely on its working directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkingDirPolicy {
    /// It follows the agent's `cd`.
    FollowsAgent,
    /// It is wherever in the project the host was started.
    WhereStarted,
    /// It is the folder whose settings the host has read.
    ProjectRoot,
    /// It is the folder of the hook's own plugin or settings, wherever the project is.
    OwnFolder,
}

/// How hooks are written in the host's files.
#[derive(Debug)]
pub struct EntrySchema {
    pub nesting: Nesting,
    /// The fields that say what is started. Putting the launcher in front of a hook edits no other.
    pub command_keys: &'static [&'static str],
    /// The fields that limit a hook's time. The first that is there counts.
    pub timeout_keys: &'static [&'static str],
    pub timeout_unit: Duration,
    /// Whether `if` is a condition on the tool call.
    pub has_condition: bool,
    /// Whether `async` runs a hook in the background.
    pub has_async: bool,
    /// Whether `"onFailure": "block"` makes a hook's failure block.
    pub has_on_failure: bool,
    /// Whether its settings may hold comments.
    pub allows_comments: bool,
}

/// What an event's list holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// Groups, each with a matcher and a list of handlers.
    Grouped,
    /// Handlers, each with its own matcher.
    Flat,
}

/// Where the host keeps its files.
#[derive(Debug)]
pub struct FolderSpec {
    /// The name of its folder in a home or a project.
    pub name: &'static str,
    /// The variables that move its files elsewhere.
    pub variables: &'static [&'static str],
    /// A plugin's manifest, from the plugin's folder.
    pub plugin_manifest: &'static str,
    /// Whether an installed plugin's folder has its version for a name.
    pub names_plugins_by_version: bool,
    /// With one of these in a plugin's folder, it installs the plugin's npm packages along with it.
    pub installs_from_lock_files: &'static [&'static str],
    /// Where, from a project, it makes the worktrees of isolated agents.
    pub worktrees: Option<&'static str>,
}

impl HostSpec {
    pub fn event(&self, name: &str) -> Option<&'static Event> {
        self.events.iter().find(|event| event.name == name)
    }

    /// The first event of this kind.
    pub fn event_of_kind(&self, kind: EventKind) -> Option<&'static Event> {
        self.events.iter().find(|event| event.kind == kind)
    }

    pub fn variable(&self, name: &str) -> Option<&'static Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The main variable with this meaning in a hook's environment.
    pub fn exported_name(&self, meaning: Meaning) -> Option<&'static str> {
        let found = self
            .variables
            .iter()
            .find(|variable| variable.meaning == meaning && variable.is_exported());
        found.map(|variable| variable.name)
    }

    /// Whether the host itself pastes values into a shell-form command.
    pub fn pastes_into_shell_form(&self) -> bool {
        self.variables
            .iter()
            .any(|variable| !matches!(variable.pasting, Pasting::Never | Pasting::InExecForm))
    }

    /// The other names by which a matcher finds `tool`.
    pub fn aliases_of(&self, tool: &str) -> Vec<&'static str> {
        let pairs = self.tools.aliases.iter().filter(|(_, real)| *real == tool);
        pairs.map(|(alias, _)| *alias).collect()
    }
}
