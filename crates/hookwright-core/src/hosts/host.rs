//! What the rest of the program asks of a host, beyond the facts in its `HostSpec`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{Event, HostName, HostSpec, MatcherSubject, Os};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use super::command_form::CommandForm;
use super::install_paths::InstallPaths;
use super::invocation::{self, PluginFolders};
use super::matcher::Matcher;
use super::package_layout::PackageLayout;
use super::port_layout::PortLayout;
use super::runtime;
use super::search_roots::SearchRoots;
use super::transcript::RowParser;
use crate::fs::Files;
use crate::model::{Hook, HookCommand, HookInvocation, Inventory};
use crate::target::Target;

pub trait Host {
    fn name(&self) -> HostName;

    fn spec(&self) -> &'static HostSpec {
        self.name().spec()
    }

    /// What people call it.
    fn display_name(&self) -> &'static str {
        self.spec().display_name
    }

    /// The folder in which it keeps the user's own files.
    fn config_dir(&self, roots: &SearchRoots) -> PathBuf;

    fn discover(&self, roots: &SearchRoots, files: &Files) -> Inventory;

    /// Where it looks for hooks in an author's folder.
    fn package_layout(&self) -> &'static PackageLayout;

    /// How it runs hooks, and what it makes of their answers.
    fn runtime(&self) -> &'static dyn runtime::HostRuntime;

    /// How its entries are written. `None` for a host that was not measured.
    fn writer(&self) -> Option<&'static dyn HostWriter>;

    fn events(&self) -> &'static [Event] {
        self.spec().events
    }

    /// The names of its built-in tools.
    fn tools(&self) -> &'static [&'static str] {
        self.spec().tools.names
    }

    /// The name of the tool that runs shell commands on the target.
    fn shell_tool(&self, target: &dyn Target) -> &'static str {
        let tools = &self.spec().tools;
        match &tools.powershell {
            Some(tool) if target.os() == Os::Windows && !target.has_git_bash() => tool.name,
            _ => tools.shell,
        }
    }

    /// Another tool that runs shell commands on the target, beside that one.
    fn second_shell_tool(
        &self,
        _inventory: &Inventory,
        _target: &dyn Target,
    ) -> Option<&'static str> {
        None
    }

    /// Why the host does not run this hook's type of handler on its event, if it does not.
    fn unsupported_handler(&self, _hook: &Hook) -> Option<UnsupportedHandler> {
        None
    }

    /// Whether a name that is none of its events costs all hooks in the file.
    fn unknown_event_rejects_file(&self) -> bool {
        false
    }

    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher;

    /// A matcher as it is read at this event. A host may have other rules for each spelling of an event.
    fn matcher_at(&self, text: &str, event: &Event) -> Matcher {
        self.matcher(text, event.matcher_subject)
    }

    /// The folders of a plugin that the host names to this hook.
    fn plugin_folders<'a>(&self, hook: &'a Hook) -> PluginFolders<'a> {
        PluginFolders::of(hook)
    }

    /// How the host would start this hook on a target.
    fn invocation(
        &self,
        hook: &Hook,
        command: &HookCommand,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> HookInvocation {
        invocation::invocation(hook, command, self.plugin_folders(hook), inventory, target)
    }

    /// Whether the hook's entry is one of Claude Code's, which this host runs without keeping to Claude Code's contract.
    fn is_foreign(&self, _hook: &Hook, _files: &Files) -> bool {
        false
    }

    /// Texts by which the code of such a hook shows that its author has provided for this host.
    fn signs_of_support(&self) -> &'static [&'static str] {
        &[]
    }

    /// Why this hook must not be put behind the launcher, if it must not.
    fn launcher_obstacle(&self, _hook: &Hook) -> Option<&'static str> {
        None
    }

    /// The host's way to put a program before each command, where its shell reads no start-up file.
    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        None
    }

    /// Whether a hook's stdin is a socket. A bash that is nobody's subshell then takes itself for a remote one, and
    /// does not read `BASH_ENV`.
    fn has_socket_for_stdin(&self) -> bool {
        false
    }

    /// A variable that the agent's own commands get and hooks do not, where nothing else tells the two apart.
    fn tool_call_variable(&self) -> Option<&'static str> {
        None
    }

    /// What may be wrong with a wrapped entry that is not written as it would be today. `None` where the old form is
    /// to stay, as on a host where a new one would cost the hook its approval.
    fn entry_form_fault(&self, _command: &HookCommand) -> Option<&'static str> {
        None
    }

    /// Whether the host runs only one of these two hooks, taking them for the same.
    fn deduplicates(&self, _one: &Hook, _other: &Hook) -> bool {
        false
    }

    /// What the user must do before a change to the hooks of plugins, or else of settings, counts.
    fn reload_advice(&self, in_plugins: bool) -> &'static str;

    /// The files and folders, there or not, in which a change can bring new hooks to this machine.
    fn watched_paths(&self, roots: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf>;

    /// `None` for a host to which Claude Code's hooks cannot be ported.
    fn port_layout(&self) -> Option<&'static PortLayout> {
        None
    }

    /// Whether `timeout` is in milliseconds, not in seconds.
    fn timeout_is_milliseconds(&self) -> bool {
        self.spec().entry.timeout_unit == Duration::from_millis(1)
    }

    /// For a host that asks before it runs a hook.
    fn how_to_approve(&self) -> &'static str {
        ""
    }

    /// Where a file's replacement is put together, if the host would mind it beside the file.
    fn temp_file_folder<'a>(&self, _file: &'a Path) -> Option<&'a Path> {
        None
    }

    /// How the stop guard reads a line of its transcripts, where that is not in one of the formats that `report` reads.
    fn own_row_parser(&self) -> Option<RowParser> {
        None
    }

    fn event(&self, name: &str) -> Option<&'static Event> {
        self.spec().event(name)
    }
}

/// What the verbs that write hooks ask of a host.
pub trait HostWriter {
    /// The edits that give a hook this command and leave the rest of its entry alone.
    fn rewrite_command(
        &self,
        hook: &Hook,
        form: &CommandForm,
        inventory: &Inventory,
        target: &dyn Target,
    ) -> Vec<TextEdit>;

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths;

    /// A file that the host loads before any project's hooks, with the one line by which `launcher` adds Claude Code's name
    /// for a file's path to their input. `None` where one hook cannot change what the next is given.
    fn path_bridge(&self, _inventory: &Inventory, _launcher: &str) -> Option<(PathBuf, String)> {
        None
    }

    /// The fields of a handler that start `entry` on `os` through the launcher at `path` in its own plugin.
    /// `is_alone` is false where another host reads the same handler.
    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        os: Os,
        is_alone: bool,
    ) -> Vec<(&'static str, Value)>;

    /// What switches off a hook that hookwright cannot, with no shared file changed. A sentence.
    fn how_to_disable(&self, hook: &Hook) -> String;
}

/// One host's hooks on one target: what rules judge, and what repairs are made to.
#[derive(Clone, Copy)]
pub struct HostContext<'a> {
    pub host: &'static dyn Host,
    pub inventory: &'a Inventory,
    pub target: &'a dyn Target,
    pub files: &'a Files,
}

impl HostContext<'_> {
    /// The edits that give a hook this command. There are none for a host whose entries are not written.
    pub fn rewrite_command(&self, hook: &Hook, form: &CommandForm) -> Vec<TextEdit> {
        self.host.writer().map_or_else(Vec::new, |writer| {
            writer.rewrite_command(hook, form, self.inventory, self.target)
        })
    }
}

/// A program that the host starts in place of its shell, with the command as its one argument.
pub struct ShellPrefix {
    /// The variable that names it.
    pub variable: &'static str,
    /// Shell code that runs the command `$1` as the host would have run it.
    pub start_unchanged: &'static str,
}

/// Why a host does not run some type of handler on some event.
pub struct UnsupportedHandler {
    pub reason: &'static str,
    /// False where it runs on some of the event's occurrences.
    pub is_certain: bool,
}
