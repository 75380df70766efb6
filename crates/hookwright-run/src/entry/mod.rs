//! The frozen form of a wrapped hook: how it is written, and how it is read back.

mod args;
mod escape;
mod line;
#[cfg(test)]
mod tests;

use std::str::FromStr;
use std::time::Duration;

pub(crate) use args::Reading;
pub use args::time_limit;
pub use escape::{escape, unescape};
pub use line::{ENDING_IN_BASH, call_line, read_call};

use crate::machine::{Dialect, base_name};

/// A coding agent that runs hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HostName {
    Claude,
    Codex,
    Gemini,
}

impl HostName {
    pub const ALL: [HostName; 3] = [HostName::Claude, HostName::Codex, HostName::Gemini];

    pub fn as_str(self) -> &'static str {
        match self {
            HostName::Claude => "claude",
            HostName::Codex => "codex",
            HostName::Gemini => "gemini",
        }
    }
}

impl FromStr for HostName {
    type Err = String;

    fn from_str(name: &str) -> Result<HostName, String> {
        HostName::ALL
            .into_iter()
            .find(|host| host.as_str() == name)
            .ok_or_else(|| {
                format!(
                    "`{name}` is not a host; the hosts are {}",
                    HostName::ALL.map(HostName::as_str).join(", ")
                )
            })
    }
}

/// One call of `hookwright run`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    pub options: Options,
    pub target: Target,
}

/// The hook as its author wrote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// A shell-form command, unescaped.
    Text(String),
    /// An exec-form program and its arguments.
    Program(Vec<String>),
}

/// What the launcher does around the hook.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub supervise: bool,
    pub timeout: Option<Duration>,
    pub on_failure: OnFailure,
    /// Programs and files without which the hook cannot start.
    pub needs: Vec<String>,
    pub supply: Vec<Supply>,
    /// Programs whose names are made to work where that is possible. The hook starts either way.
    pub find: Vec<String>,
    /// The versions of Python that will do, such as `>=3.10`.
    pub python: Option<String>,
    pub block_as_json: bool,
    pub off: bool,
}

impl Options {
    /// Whether the hook's `python3` and `python` lead to a Python that works, if the machine has one.
    pub fn finds_python(&self) -> bool {
        self.supply.contains(&Supply::Python3) || self.find.iter().any(|name| name == "python3")
    }

    /// Lets the hook start without these programs and files.
    pub fn relax(&mut self, names: &[String]) {
        self.needs.retain(|need| !names.contains(need));
        self.supply.retain(|supply| {
            !names.iter().any(|name| name == supply.as_str()) || *supply == Supply::Jq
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
pub enum Supply {
    Python3,
    Jq,
}

impl Supply {
    pub const ALL: [Supply; 2] = [Supply::Python3, Supply::Jq];

    pub fn as_str(self) -> &'static str {
        match self {
            Supply::Python3 => "python3",
            Supply::Jq => "jq",
        }
    }
}

/// Whether `program` names hookwright or its slim launcher.
pub fn is_launcher(program: &str) -> bool {
    matches!(&*base_name(program), "hookwright" | "hookwright-run")
}
