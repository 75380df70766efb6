//! Applies the effects of the shell's own commands, and of a few programs that only print a path.

use hookwright_run::runtime::ShellOptions;

use super::analyser::Analyser;
use super::argument::Argument;
use super::shell_state::{ShellState, ShellValue, WorkingDir};

const MAX_LOOKUPS: usize = 200;

#[rustfmt::skip]
const BUILTINS: [&str; 57] = [
    ".", ":", "[", "[[", "alias", "bg", "break", "builtin", "caller", "cd", "command", "compgen", "continue", "declare",
    "dirs", "disown", "echo", "enable", "eval", "exec", "exit", "export", "false", "fg", "getopts", "hash", "jobs",
    "kill", "let", "local", "mapfile", "popd", "printf", "pushd", "pwd", "read", "readarray", "readonly", "return",
    "select", "set", "shift", "shopt", "source", "test", "time", "times", "trap", "true", "type", "typeset", "ulimit",
    "umask", "unalias", "unset", "wait", "where",
];

pub(super) fn is_builtin(name: &str) -> bool {
    BUILTINS.contains(&name)
}

fn is_flag(argument: &Argument) -> bool {
    argument.text().is_some_and(|text| text.starts_with('-'))
}

impl Analyser<'_> {
    /// Applies a command's effect on the shell, and notes what it tests for or prints.
    pub fn apply_builtin(&mut self, name: &str, arguments: &[Argument], shell: &mut ShellState) {
        let operands = || arguments.iter().filter(|argument| !is_flag(argument));
        let first = operands().next().and_then(|operand| operand.value.clone());
        let has = |wanted: &str| {
            arguments
                .iter()
                .any(|argument| argument.text() == Some(wanted))
        };
        shell.last_output = None;
        match name {
            "cd" | "pushd" => {
                let folder = operands()
                    .next()
                    .filter(|operand| !operand.is_guess())
                    .and_then(|operand| {
                        self.resolve_path(operand.intended_value.as_deref()?, shell)
                    });
                shell.working_dir = folder.map_or(WorkingDir::Unknown, |folder| {
                    WorkingDir::Known(folder.components().collect())
                });
            }
            "popd" => shell.working_dir = WorkingDir::Unknown,
            "set" => apply_set_builtin(arguments, shell),
            "shopt" if has("errexit") => shell.exits_on_error = false,
            "shift" => {
                let count = first.map_or(Some(1), |count| count.text.parse().ok());
                if let Some(count) = count
                    && let Some(parameters) = &mut shell.parameters
                {
                    parameters.drain(..parameters.len().min(count));
                } else {
                    shell.parameters = None;
                }
            }
            "exit" | "return" => shell.may_have_exited = true,
            "eval" | "alias" => shell.has_unknown_definitions = true,
            "read" | "mapfile" | "readarray" | "getopts" | "unset" | "local" | "declare" => {
                for name in operands().filter_map(Argument::text) {
                    shell.set(name, None);
                }
            }
            "printf" if has("-v") => {
                if let Some(name) = first {
                    shell.set(&name.text, None);
                }
            }
            "command" | "which" | "type" | "hash" | "where" => {
                self.checked_for
                    .extend(operands().map(|operand| operand.text().map(String::from)));
                for name in operands().filter_map(Argument::text).take(MAX_LOOKUPS) {
                    if self.analysis.lookups.len() < MAX_LOOKUPS {
                        let program = self.resolve_program(name, false, shell);
                        self.analysis.lookups.push(program);
                    }
                }
            }
            "[" | "[[" | "test" => {
                let is_file_test = |flag: &Argument| {
                    matches!(flag.text(), Some("-f" | "-e" | "-x" | "-r" | "-s" | "-d"))
                };
                let paths = arguments.windows(2).filter(|pair| is_file_test(&pair[0]));
                self.checked_for.extend(
                    paths
                        .filter_map(|pair| pair[1].intended_value.as_deref().map(String::from))
                        .map(Some),
                );
            }
            "pwd" => shell.last_output = self.working_folder(shell),
            "dirname" => shell.last_output = first.map(|path| path.map(dirname)),
            "realpath" | "cygpath" => shell.last_output = first,
            "readlink" if has("-f") => shell.last_output = first,
            "git"
                if has("--show-toplevel")
                    && arguments.len() == 2
                    && shell.working_dir == WorkingDir::Session =>
            {
                shell.last_output = self.working_folder(shell);
            }
            _ if has("--version") => {
                self.checked_for.insert(Some(name.into()));
            }
            _ => {}
        }
    }
}

fn apply_set_builtin(arguments: &[Argument], shell: &mut ShellState) {
    let words: Vec<_> = arguments.iter().map(Argument::text).collect();
    let options = ShellOptions::parse(&words);
    shell.exits_on_error = options.exits_on_error.unwrap_or(shell.exits_on_error);
    if options.operands_start.is_some() {
        shell.parameters = None;
    }
}

fn dirname(path: &str) -> String {
    path.trim_end_matches('/')
        .rsplit_once(['/', '\\'])
        .map_or(".", |(folder, _)| folder)
        .into()
}

/// Sets `$0` and `$BASH_SOURCE` to a script's path.
pub(super) fn set_script_name(shell: &mut ShellState, path: &std::path::Path, is_sourced: bool) {
    let path = Some(ShellValue::new(path.to_string_lossy()));
    if !is_sourced {
        shell.set("0", path.clone());
    }
    shell.set("BASH_SOURCE", path);
}
