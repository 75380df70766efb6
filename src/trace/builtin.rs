//! What the shell's own commands, and a few that only print a path, do to what is known.

use super::Argument;
use super::shell::{Folder, Shell, Value};
use super::switches::Switches;
use super::walk::Walker;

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

impl Walker<'_> {
    /// Applies a command's effect on the shell, and notes what it tests for or prints.
    pub fn effect(&mut self, name: &str, rest: &[Argument], shell: &mut Shell) {
        let operands = || rest.iter().filter(|argument| !is_flag(argument));
        let first = operands().next().and_then(|operand| operand.value.clone());
        let has = |wanted: &str| rest.iter().any(|argument| argument.text() == Some(wanted));
        shell.printed = None;
        match name {
            "cd" | "pushd" => {
                let folder = operands()
                    .next()
                    .filter(|to| !to.is_guess())
                    .and_then(|to| self.locate(to.meant.as_deref()?, shell));
                shell.folder = folder.map_or(Folder::Unknown, |folder| {
                    Folder::Known(folder.components().collect())
                });
            }
            "popd" => shell.folder = Folder::Unknown,
            "set" => set(rest, shell),
            "shopt" if has("errexit") => shell.exits_on_error = false,
            "shift" => {
                let count = first.map_or(Some(1), |count| count.text.parse().ok());
                shell.parameters = shell
                    .parameters
                    .take()
                    .zip(count)
                    .map(|(all, n)| all.into_iter().skip(n).collect());
            }
            "exit" | "return" => shell.may_have_left = true,
            "eval" | "alias" => shell.is_opaque = true,
            "read" | "mapfile" | "readarray" | "getopts" | "unset" | "local" | "declare" => {
                operands()
                    .filter_map(|operand| operand.text())
                    .for_each(|name| shell.set(name, None));
            }
            "printf" if has("-v") => first
                .into_iter()
                .for_each(|name| shell.set(&name.text, None)),
            "command" | "which" | "type" | "hash" | "where" => {
                self.tested
                    .extend(operands().map(|operand| operand.text().map(String::from)));
            }
            "[" | "[[" | "test" => {
                let is_file_test = |flag: &Argument| {
                    matches!(flag.text(), Some("-f" | "-e" | "-x" | "-r" | "-s" | "-d"))
                };
                let paths = rest.windows(2).filter(|pair| is_file_test(&pair[0]));
                self.tested.extend(
                    paths
                        .filter_map(|pair| pair[1].meant.as_deref().map(String::from))
                        .map(Some),
                );
            }
            "pwd" => shell.printed = self.working_folder(shell),
            "dirname" => shell.printed = first.map(|path| path.map(dirname)),
            "realpath" | "cygpath" => shell.printed = first,
            "readlink" if has("-f") => shell.printed = first,
            "git"
                if has("--show-toplevel") && rest.len() == 2 && shell.folder == Folder::Session =>
            {
                shell.printed = self.working_folder(shell);
            }
            _ if has("--version") => drop(self.tested.insert(Some(name.into()))),
            _ => {}
        }
    }
}

fn set(rest: &[Argument], shell: &mut Shell) {
    let words: Vec<_> = rest.iter().map(Argument::text).collect();
    let switches = Switches::read(&words);
    shell.exits_on_error = switches.exits_on_error.unwrap_or(shell.exits_on_error);
    if switches.has_operands {
        shell.parameters = None;
    }
}

fn dirname(path: &str) -> String {
    path.trim_end_matches('/')
        .rsplit_once(['/', '\\'])
        .map_or(".", |(folder, _)| folder)
        .into()
}

/// Binds `$0` and its bash twin to a script's path.
pub(super) fn name_script(shell: &mut Shell, path: &std::path::Path, is_sourced: bool) {
    let path = Some(Value::of(path.to_string_lossy()));
    if !is_sourced {
        shell.set("0", path.clone());
    }
    shell.set("BASH_SOURCE", path);
}
