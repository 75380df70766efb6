//! Knows the programs that start other code, and finds that code among their arguments.

use std::path::Path;

use hookwright_protocol::{Dialect, Runtime, program_name};

use super::argument::Argument;

/// The language of a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell(Dialect),
    Python,
    Node,
    Other,
    Binary,
}

/// Where an interpreter finds its code, by index among its arguments.
pub(super) enum CodeArgument {
    File(usize),
    Inline(usize),
}

impl Language {
    pub fn from_program(program: &str) -> Option<Self> {
        Some(
            match (Runtime::from_program(program), &*program_name(program)) {
                (Some(Runtime::Python), _) => Self::Python,
                (Some(Runtime::Node), _) => Self::Node,
                (Some(Runtime::Bash), _) => Self::Shell(Dialect::Bash),
                (Some(Runtime::Pwsh), _) => Self::Shell(Dialect::Pwsh),
                (_, "sh" | "dash") => Self::Shell(Dialect::Sh),
                (
                    _,
                    "perl" | "ruby" | "php" | "zsh" | "bun" | "deno" | "tsx" | "ts-node" | "uv"
                    | "go",
                ) => Self::Other,
                _ => return None,
            },
        )
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        Some(
            match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
                "sh" | "bash" => Self::Shell(Dialect::Bash),
                "ps1" => Self::Shell(Dialect::Pwsh),
                "cmd" | "bat" => Self::Shell(Dialect::Cmd),
                "py" => Self::Python,
                "js" | "mjs" | "cjs" => Self::Node,
                "ts" | "mts" | "pl" | "rb" | "php" | "zsh" | "go" => Self::Other,
                _ => return None,
            },
        )
    }

    pub fn is_posix(self) -> bool {
        matches!(self, Self::Shell(Dialect::Sh | Dialect::Bash))
    }

    /// Finds the code among an interpreter's arguments, the first of which is the interpreter.
    pub(super) fn find_code_argument(self, arguments: &[Argument]) -> Option<CodeArgument> {
        let mut index = 1;
        loop {
            let word = arguments.get(index)?.intended_value.as_deref();
            let Some(flag) = word
                .filter(|word| word.starts_with('-') || (self.is_posix() && word.starts_with('+')))
            else {
                let is_script = |word: &str| Self::from_extension(Path::new(word)).is_some();
                match (self, word) {
                    (Self::Other, Some("run")) if index == 1 => index += 1,
                    (Self::Other | Self::Shell(Dialect::Pwsh), word) => {
                        return word
                            .is_some_and(is_script)
                            .then_some(CodeArgument::File(index));
                    }
                    _ => return Some(CodeArgument::File(index)),
                }
                continue;
            };
            let letters = flag
                .get(1..)
                .filter(|letters| !letters.starts_with('-'))
                .unwrap_or_default();
            let takes_value = match self {
                _ if flag == "-" => return None,
                Self::Shell(Dialect::Pwsh) => match letters.to_ascii_lowercase().as_str() {
                    "file" | "f" => return Some(CodeArgument::File(index + 1)),
                    "command" | "c" => return Some(CodeArgument::Inline(index + 1)),
                    other => [
                        "executionpolicy",
                        "ep",
                        "windowstyle",
                        "inputformat",
                        "outputformat",
                    ]
                    .contains(&other),
                },
                Self::Shell(_) if letters.contains('c') => {
                    return Some(CodeArgument::Inline(index + 1));
                }
                Self::Shell(_) if letters.contains(['s', 'n']) => return None,
                Self::Shell(_) => letters.ends_with(['o', 'O']),
                Self::Python if letters.starts_with(['X', 'W']) => letters.len() == 1,
                Self::Python if letters.contains('c') => {
                    return Some(CodeArgument::Inline(index + 1));
                }
                Self::Python if letters.contains('m') => return None,
                Self::Python => false,
                _ if ["-e", "-p", "-pe", "--eval", "--print"].contains(&flag) => {
                    return Some(CodeArgument::Inline(index + 1));
                }
                Self::Node if ["--test", "--run", "--check", "-c"].contains(&flag) => return None,
                Self::Node => [
                    "-r",
                    "--require",
                    "--import",
                    "--loader",
                    "--env-file",
                    "--input-type",
                    "-C",
                ]
                .contains(&flag),
                // These change the folder against which the script's path is read.
                _ if ["--directory", "--cwd", "-C", "-S"]
                    .iter()
                    .any(|name| flag.starts_with(name)) =>
                {
                    return None;
                }
                _ => ["--with", "--python", "--project", "--config", "-I", "-r"].contains(&flag),
            };
            index += 1 + usize::from(takes_value);
        }
    }
}

/// For a program that only starts another, such as `timeout 5`: the index of that other.
pub(super) fn inner_command_index(arguments: &[Argument]) -> Option<usize> {
    let name = program_name(arguments.first()?.text()?);
    let name = &*name;
    let (options_with_value, operands): (&[&str], usize) = match name {
        "exec" | "command" | "builtin" | "time" | "nohup" | "setsid" => (&["-a"], 0),
        "env" => (&["-u", "--unset"], 0),
        "timeout" | "gtimeout" => (&["-k", "-s", "--signal", "--kill-after"], 1),
        "nice" => (&["-n"], 0),
        "stdbuf" => (&["-i", "-o", "-e"], 0),
        "xargs" => (&["-I", "-n", "-P", "-d", "-L", "-s", "-E", "-a"], 0),
        _ => return None,
    };
    let mut index = 1;
    loop {
        let argument = arguments.get(index)?;
        let start = argument
            .word
            .parts
            .first()
            .and_then(|part| part.literal())
            .unwrap_or_default();
        match start {
            "-v" | "-V" if name == "command" => return None,
            _ if name == "env"
                && (start.starts_with("-C")
                    || start.starts_with("-S")
                    || start.starts_with("--chdir")) =>
            {
                return None;
            }
            flag if flag.starts_with('-') => {
                index += 1 + usize::from(options_with_value.contains(&flag))
            }
            assignment if name == "env" && assignment.contains('=') => index += 1,
            _ => return (index + operands < arguments.len()).then_some(index + operands),
        }
    }
}

/// For `cmd /c PATH.cmd`: the index of that path.
pub(super) fn batch_file_index(arguments: &[Argument]) -> Option<usize> {
    let is_switch = |word: &Argument| {
        word.text()
            .is_some_and(|text| text.eq_ignore_ascii_case("/c"))
    };
    let index = arguments.iter().position(is_switch)? + 1;
    if program_name(arguments[0].text()?) != "cmd" {
        return None;
    }
    let path = arguments
        .get(index)?
        .intended_value
        .as_deref()
        .filter(|path| path.contains('/') && !path.contains('%'))?;
    (Language::from_extension(Path::new(path)) == Some(Language::Shell(Dialect::Cmd)))
        .then_some(index)
}
