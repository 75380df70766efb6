//! Everything in which hosts differ: where hooks live, how they are chosen and started, how an entry is written.

pub mod claude;
pub mod codex;
pub mod gemini;
mod handler;
mod install_paths;
pub(crate) mod package_layout;
mod reader;
pub mod runtime;
mod search_roots;
mod subfolder;
pub mod transcript;
mod worktree;

use std::path::{Path, PathBuf};

use hookwright_protocol::wrapped::{OriginalCommand, WrappedCommand};
use hookwright_protocol::{HostName, Os, posix_quote};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use crate::fs::Files;
use crate::model::{Hook, HookCommand, HookInvocation, Inventory, Wrapper};
use crate::target::Target;

pub use install_paths::InstallPaths;
pub use search_roots::{SearchRoots, ancestors_below_home, find_project_root};

/// The roster.
pub const HOSTS: [&dyn Host; 3] = [&claude::Claude, &codex::Codex, &gemini::Gemini];

pub fn host(name: HostName) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

#[derive(Debug)]
pub struct Event {
    pub name: &'static str,
    pub matcher_subject: MatcherSubject,
    /// Whether a hook can stop what is about to happen.
    pub can_block: bool,
    /// Whether exit code 2 does that. Where it does not, only a decision in JSON does.
    pub blocks_on_exit_2: bool,
}

impl Event {
    const fn new(name: &'static str, subject: MatcherSubject, can_block: bool) -> Self {
        Self {
            name,
            matcher_subject: subject,
            can_block,
            blocks_on_exit_2: can_block,
        }
    }

    const fn ignoring_exit_2(self) -> Self {
        Self {
            blocks_on_exit_2: false,
            ..self
        }
    }
}

/// Why a host does not run some type of handler on some event.
pub struct UnsupportedHandler {
    pub reason: &'static str,
    /// False where it runs on some of the event's occasions.
    pub is_certain: bool,
}

/// What an event's matcher is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatcherSubject {
    Tool,
    OneOf(&'static [&'static str]),
    /// A name from no fixed list.
    AnyName,
    /// The matcher is ignored.
    None,
}

/// A matcher, as its host reads it.
pub enum Matcher {
    Everything,
    Names(Vec<String>),
    Pattern(Box<dyn Fn(&str) -> bool>),
    /// A regular expression that does not compile, and why.
    Invalid(String),
    /// One that could take for ever to try.
    TooComplex,
}

impl Matcher {
    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Names(names) => names.iter().any(|name| name == subject),
            Self::Pattern(matches) => matches(subject),
            Self::Invalid(_) | Self::TooComplex => false,
        }
    }

    fn from_javascript_regex(pattern: &str) -> Self {
        let repeats = pattern.matches(['*', '+', '?', '{']).count();
        let backtracks =
            repeats > 5 || [")*", ")+", "){"].iter().any(|sign| pattern.contains(sign));
        match regress::Regex::new(pattern) {
            Err(error) => Self::Invalid(error.to_string().to_lowercase()),
            Ok(regex) if !backtracks => {
                Self::Pattern(Box::new(move |subject| regex.find(subject).is_some()))
            }
            // Rust's engine takes linear time, and reads such a pattern alike unless it looks around.
            Ok(_) => match regex::Regex::new(pattern) {
                Ok(regex) => Self::Pattern(Box::new(move |subject| regex.is_match(subject))),
                Err(_) => Self::TooComplex,
            },
        }
    }
}

/// How a command is to be written into its entry.
pub enum CommandForm {
    Plain(OriginalCommand),
    Wrapped(Wrapper),
}

impl CommandForm {
    /// As one line for a shell, for a host that has no exec form.
    fn to_shell_line(&self, os: Os) -> String {
        match self {
            Self::Plain(OriginalCommand::ShellForm(text)) => text.clone(),
            Self::Plain(OriginalCommand::ExecForm(words)) => words
                .iter()
                .map(|word| posix_quote(word))
                .collect::<Vec<_>>()
                .join(" "),
            Self::Wrapped(wrapper) => wrapper.wrapped.to_shell_line(&wrapper.launcher, os),
        }
    }
}

/// One host's hooks on one machine: what rules judge, and what repairs are made to.
#[derive(Clone, Copy)]
pub struct HostContext<'a> {
    pub host: &'static dyn Host,
    pub inventory: &'a Inventory,
    pub target: &'a dyn Target,
    pub files: &'a Files,
}

pub trait Host {
    fn name(&self) -> HostName;

    /// What people call it.
    fn display_name(&self) -> &'static str;

    fn discover(&self, places: &SearchRoots, files: &Files) -> Inventory;

    /// Where it looks for hooks in an author's folder.
    fn package_layout(&self) -> &'static package_layout::PackageLayout;

    /// How it runs hooks, and what it makes of their answers.
    fn runtime(&self) -> &'static dyn runtime::HostRuntime;

    fn events(&self) -> &'static [Event];

    /// The names of its built-in tools.
    fn tools(&self) -> &'static [&'static str];

    /// The name of the tool that runs shell commands on this machine.
    fn shell_tool(&self, machine: &dyn Target) -> &'static str;

    /// Another tool that runs shell commands on this machine, beside that one.
    fn second_shell_tool(
        &self,
        _inventory: &Inventory,
        _machine: &dyn Target,
    ) -> Option<&'static str> {
        None
    }

    /// Why the host does not run this hook's type of handler on its event, if it does not.
    fn unsupported_handler(&self, _hook: &Hook) -> Option<UnsupportedHandler> {
        None
    }

    fn matcher(&self, text: &str, subject: MatcherSubject) -> Matcher;

    fn invocation(
        &self,
        hook: &Hook,
        command: &HookCommand,
        inventory: &Inventory,
        machine: &dyn Target,
    ) -> HookInvocation;

    /// Why this hook must not be put behind the launcher, if it must not.
    fn launcher_obstacle(&self, hook: &Hook) -> Option<&'static str>;

    /// Whether the host runs only one of these two hooks, taking them for the same.
    fn deduplicates(&self, one: &Hook, other: &Hook) -> bool;

    /// The edits that give a hook this command and leave the rest of its entry alone.
    fn rewrite_command(
        &self,
        hook: &Hook,
        spelling: &CommandForm,
        inventory: &Inventory,
        machine: &dyn Target,
    ) -> Vec<TextEdit>;

    /// What the user must do before a change to the hooks of plugins, or else of settings, counts.
    fn reload_advice(&self, in_plugins: bool) -> &'static str;

    /// The files and folders, there or not, in which a change can bring new hooks to this machine.
    fn watched_paths(&self, places: &SearchRoots, inventory: &Inventory) -> Vec<PathBuf>;

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths;

    /// The fields of a handler that start `entry` on `os` through the launcher at `path` in its own plugin.
    /// `is_alone` is false where another host reads the same handler.
    fn vendored_handler_fields(
        &self,
        entry: &WrappedCommand,
        path: &str,
        os: Os,
        is_alone: bool,
    ) -> Vec<(&'static str, Value)>;

    /// Whether `timeout` is in milliseconds, not in seconds.
    fn timeout_is_milliseconds(&self) -> bool {
        false
    }

    /// Whether a handler's `if` is a condition on the tool call.
    fn supports_if_condition(&self) -> bool {
        false
    }

    /// Whether the entry asks that its failure blocks. At the end of a turn, that would never let the turn end.
    fn fails_closed(&self, hook: &Hook) -> bool {
        hook.handler.get_str("onFailure") == Some("block") && !hook.event.ends_with("Stop")
    }

    /// Whether a hook that cannot start, and says so, blocks the action like one that refuses it.
    fn blocks_on_start_failure(&self) -> bool {
        false
    }

    /// For a host that asks before it runs a hook.
    fn how_to_approve(&self) -> &'static str {
        ""
    }

    /// Where a file's replacement is put together, if the host would mind it beside the file.
    fn temp_file_folder<'a>(&self, _file: &'a Path) -> Option<&'a Path> {
        None
    }

    fn event(&self, name: &str) -> Option<&'static Event> {
        self.events().iter().find(|event| event.name == name)
    }
}
