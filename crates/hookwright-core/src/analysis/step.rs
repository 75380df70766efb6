//! One command that a hook may run, with the program and the script that it starts.

use std::path::PathBuf;
use std::rc::Rc;

use hookwright_protocol::Runtime;
use hookwright_run::runtime::Shebang;
use hookwright_syntax::document::Span;
use hookwright_syntax::shell::RedirectKind;

use super::argument::Argument;
use super::control_flow::ControlFlow;
use super::interpreter::Language;
use super::shell_source::ShellSource;
use crate::target::ProgramStatus;

#[derive(Debug)]
pub struct Step {
    /// The command or script that holds the step.
    pub text: Rc<ShellSource>,
    /// The whole simple command, with its assignments and any `timeout` or `env` before the program.
    pub span: Span,
    /// The program and its arguments.
    pub arguments: Vec<Argument>,
    pub redirects: Vec<(RedirectKind, Argument)>,
    /// `None` for a builtin, a function, and a script that names no interpreter.
    pub program: Option<ResolvedProgram>,
    pub script: Option<Script>,
    /// The index of the argument that names a script, where its value cannot be worked out.
    pub unresolved_argument: Option<usize>,
    /// The text after `bash -c`.
    pub inline_code: Option<Rc<ShellSource>>,
    pub flow: ControlFlow,
    /// The step that runs or sources the script in which this one stands.
    pub parent: Option<usize>,
    /// The step before the `||` that leads to this one.
    pub fallback_of: Option<usize>,
    /// Whether `set -e` is in force.
    pub exits_on_error: bool,
    /// Whether Python would read its input as UTF-8 whatever the locale.
    pub has_utf8_python: bool,
}

#[derive(Debug)]
pub struct ResolvedProgram {
    pub name: String,
    pub runtime: Option<Runtime>,
    pub status: ProgramStatus,
    /// A script's first line names it, not the command.
    pub is_shebang: bool,
    /// `command -v` or its like has looked for it.
    pub is_checked_for: bool,
    /// A profile or a computed `PATH` decides where the shell looks.
    pub is_path_unknown: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptInvocation {
    Direct,
    Interpreted,
    Sourced,
}

#[derive(Debug)]
pub struct Script {
    /// Its index among the step's arguments.
    pub argument_index: usize,
    /// Where the author meant it to be, whatever quotes and backslashes do to the word.
    pub path: PathBuf,
    /// The path as given, when it depends on the folder that the agent is in.
    pub relative_path: Option<String>,
    pub invocation: ScriptInvocation,
    /// What will read it.
    pub language: Language,
    /// Its bytes, or only the first of a large one. `None` when it is not there.
    pub bytes: Option<Rc<[u8]>>,
    pub shebang: Option<Shebang>,
    /// A test has looked for it, or for its folder.
    pub is_checked_for: bool,
    /// Git has it as a link, and has checked it out as a file that holds the link's target.
    pub is_link_as_text: bool,
    /// A shell script's text.
    pub text: Option<Rc<ShellSource>>,
}

impl Step {
    /// The first word's value.
    pub fn name(&self) -> &str {
        self.arguments
            .first()
            .and_then(Argument::text)
            .unwrap_or_default()
    }

    pub fn runtime(&self) -> Option<Runtime> {
        self.program.as_ref()?.runtime
    }

    /// Whether it evidently reads the hook's stdin, which only one step can do.
    pub fn reads_payload(&self) -> bool {
        let words = || {
            self.arguments
                .iter()
                .skip(1)
                .map(|argument| argument.text().unwrap_or_default())
        };
        let operands = words().filter(|word| !word.starts_with('-')).count();
        let names_stdin = |code: &str| code.contains("stdin") || code.contains("readFileSync(0");
        let reads = match (self.name(), &self.script) {
            (_, Some(script)) => {
                script.text.is_none()
                    && script
                        .bytes
                        .as_ref()
                        .is_some_and(|bytes| names_stdin(&String::from_utf8_lossy(bytes)))
            }
            ("read", _) => true,
            ("cat", _) => operands == 0,
            ("grep", _) => operands == 1,
            ("jq", _) => {
                operands == 1 && !words().any(|word| word.starts_with('-') && word.contains('n'))
            }
            _ => self.runtime().is_some() && self.inline_code.is_none() && words().any(names_stdin),
        };
        reads && self.flow.has_payload
    }

    /// Whether it only finds out that its program works.
    pub fn is_probe(&self) -> bool {
        let words = self.arguments.iter().skip(1).filter_map(Argument::text);
        let words: Vec<_> = words.filter(|word| *word != "-3").collect();
        match words[..] {
            ["--version" | "-V" | "-v"] => true,
            ["-c" | "-e", code] => {
                ["", "0", "1", "pass", "import sys", "import json"].contains(&code.trim())
                    || (code.contains("version") && code.len() < 100)
            }
            _ => false,
        }
    }

    pub fn has_argument(&self, wanted: &str) -> bool {
        self.arguments
            .iter()
            .any(|argument| argument.text() == Some(wanted))
    }
}

impl Script {
    pub fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Whether it is a Python script, even one that `uv` or a wrapper script starts.
    pub fn is_python(&self) -> bool {
        self.language == Language::Python
            || Language::from_extension(&self.path) == Some(Language::Python)
    }

    pub fn is_binary(&self) -> bool {
        self.language == Language::Binary
    }
}
