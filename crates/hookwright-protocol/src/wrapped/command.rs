//! A hook's command with the launcher in front of it.

use std::time::Duration;

use crate::{Dialect, HostName, program_name};

/// The value of `--extension-path` for an extension's hook that has no use for its folder. With the folder in it,
/// a command that two extensions share would differ between them, and Gemini would run it twice.
pub const UNNAMED_EXTENSION: &str = "none";

/// One call of `hookwright run`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WrappedCommand {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    pub options: LauncherOptions,
    pub command: OriginalCommand,
}

/// The hook as its author wrote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OriginalCommand {
    /// A shell-form command, unescaped.
    ShellForm(String),
    /// An exec-form program and its arguments.
    ExecForm(Vec<String>),
}

impl OriginalCommand {
    /// The text, or the words joined by spaces.
    pub fn to_text(&self) -> String {
        match self {
            Self::ShellForm(text) => text.clone(),
            Self::ExecForm(words) => words.join(" "),
        }
    }
}

/// What the launcher does around the hook.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LauncherOptions {
    pub supervise: bool,
    pub timeout: Option<Duration>,
    pub on_failure: OnFailure,
    /// Programs and files without which the hook cannot start.
    pub needs: Vec<String>,
    pub supply: Vec<SuppliedProgram>,
    /// Programs whose names are made to work where that is possible. The hook starts either way.
    pub find: Vec<String>,
    /// The versions of Python that will do, such as `>=3.10`.
    pub python: Option<String>,
    /// The names under which Python can import the plugin's folder.
    pub python_packages: Vec<String>,
    pub block_as_json: bool,
    /// Completes an answer that does not name its event, if it only refuses, asks or informs.
    pub add_event_name: bool,
    /// Python reads and writes text files as UTF-8, whatever the system's code page.
    pub python_utf8: bool,
    /// On Windows, the payload's path fields reach the hook with `/` for `\`.
    pub forward_slashes: bool,
    /// On Windows, the folder that native programs take `/tmp` for is made before the hook starts.
    pub make_tmp: bool,
    /// The host whose payloads the hook expects, and whose answers it gives.
    pub written_for: Option<HostName>,
    /// With `written_for`, the built-in tools or the sources of a session for which the hook is started, as that host
    /// names them. Empty for all.
    pub only: Vec<String>,
    /// With `written_for`, what the hook could count on without a translation stays: the running host's own fields and
    /// answers, and the project's root as its folder.
    pub keep_native: bool,
    /// The folder of the hook's plugin, where the running host does not know of the plugin.
    pub plugin_root: Option<String>,
    /// Likewise the folder in which the plugin keeps its own files.
    pub plugin_data: Option<String>,
    /// Skips a package runner or a version manager's shim, where it is certain what that would start.
    pub fast_start: bool,
    pub off: bool,
    /// The command is started as the host would have started it. Nothing is looked for, supplied or silenced.
    pub as_is: bool,
}

impl LauncherOptions {
    /// Whether the hook's `python3` and `python` lead to a Python that works, if the machine has one.
    pub fn finds_python(&self) -> bool {
        self.supply.contains(&SuppliedProgram::Python3)
            || self.find.iter().any(|name| name == "python3")
    }

    /// Whether any of [`super::LATER_OPTIONS`] is set.
    pub fn has_later_options(&self) -> bool {
        !self.python_packages.is_empty()
            || self.add_event_name
            || self.python_utf8
            || self.forward_slashes
            || self.make_tmp
            || self.written_for.is_some()
            || self.keep_native
            || !self.only.is_empty()
            || self.plugin_root.is_some()
            || self.plugin_data.is_some()
            || self.fast_start
            || self.as_is
    }

    /// Lets the hook start without these programs and files.
    pub fn drop_requirements(&mut self, names: &[String]) {
        self.needs.retain(|need| !names.contains(need));
        self.supply.retain(|supply| {
            !names.iter().any(|name| name == supply.as_str()) || *supply == SuppliedProgram::Jq
        });
    }
}

/// What becomes of the action when its hook fails.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OnFailure {
    #[default]
    Pass,
    Block,
}

/// A program that the launcher can put on a hook's PATH.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SuppliedProgram {
    Python3,
    Jq,
}

impl SuppliedProgram {
    pub const ALL: [SuppliedProgram; 2] = [SuppliedProgram::Python3, SuppliedProgram::Jq];

    pub fn as_str(self) -> &'static str {
        match self {
            SuppliedProgram::Python3 => "python3",
            SuppliedProgram::Jq => "jq",
        }
    }
}

/// Whether `program` names hookwright or its slim launcher.
pub fn is_launcher(program: &str) -> bool {
    matches!(&*program_name(program), "hookwright" | "hookwright-run")
}
