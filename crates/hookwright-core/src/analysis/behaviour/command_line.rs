//! Finds the interpreter and the code in the words that start a program.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Runtime, program_name};
use hookwright_run::runtime::Shebang;

use super::reader::{Interpreter, Reader, UNKNOWN_PYTHON};
use super::value::Value;
use crate::analysis::interpreter::Language;

/// Options of interpreters whose value is the next word.
const OPTIONS_WITH_VALUE: [&str; 14] = [
    "-r",
    "--require",
    "--import",
    "--loader",
    "--env-file",
    "--input-type",
    "-X",
    "-W",
    "--with",
    "--python",
    "--project",
    "--directory",
    "-executionpolicy",
    "-o",
];

/// A program's code, and what follows it among the words.
pub(super) struct Start {
    /// The interpreter's name. Empty for a script that is run directly.
    pub program: String,
    /// The interpreter's own options.
    pub options: Vec<String>,
    pub code: Code,
    pub arguments: Vec<Value>,
}

pub(super) enum Code {
    File(PathBuf),
    Inline(Value),
    Stdin,
    /// It is named in a way that is not followed.
    Unknown,
}

impl Reader<'_> {
    pub fn find_code(&self, words: &[Value], step: Option<usize>) -> Option<Start> {
        let first = words.first()?;
        let of_step = step.and_then(|step| self.analysis.steps[step].script.as_ref());
        let file_at = |index: usize| match of_step {
            Some(script)
                if script.argument_index == index && self.context.files.exists(&script.path) =>
            {
                Some(script.path.clone())
            }
            _ => {
                let written = words
                    .get(index)?
                    .known_text()
                    .and_then(|path| self.local_path(path));
                written.or_else(|| {
                    Some(
                        of_step
                            .filter(|script| script.argument_index == index)?
                            .path
                            .clone(),
                    )
                })
            }
        };
        let names: Vec<_> = first
            .alternatives()
            .iter()
            .filter_map(Value::known_text)
            .collect();
        let interpreter = names.iter().find(|name| {
            Language::from_program(name).is_some()
                || matches!(&*program_name(name), "npx" | "bunx" | UNKNOWN_PYTHON)
        });
        let program = match interpreter {
            Some(name) => (*name).to_owned(),
            None => {
                if let Some(path) = file_at(0).filter(|_| {
                    of_step.is_some() || names.iter().any(|name| name.contains(['/', '\\']))
                }) {
                    return Some(Start {
                        program: String::new(),
                        options: Vec::new(),
                        code: Code::File(path),
                        arguments: words[1..].to_vec(),
                    });
                }
                // A variable that holds an interpreter.
                if names.iter().any(|name| !name.is_empty()) {
                    return None;
                }
                let index = (1..words.len().min(4)).find(|index| {
                    file_at(*index).is_some_and(|path| Language::from_extension(&path).is_some())
                })?;
                let code = Code::File(file_at(index)?);
                return Some(Start {
                    program: "?".into(),
                    options: Vec::new(),
                    code,
                    arguments: words[index + 1..].to_vec(),
                });
            }
        };
        let mut start = Start {
            program,
            options: Vec::new(),
            code: Code::Stdin,
            arguments: Vec::new(),
        };
        let mut index = 1;
        while index < words.len() {
            let word = words[index].spelt();
            let name = program_name(&start.program).into_owned();
            let is_runner = matches!(&*name, "uv" | "npx" | "bunx");
            let is_python = Runtime::from_program(&name) == Some(Runtime::Python);
            let is_shell = matches!(Language::from_program(&name), Some(Language::Shell(_)));
            let lower = word.to_lowercase();
            match &*lower {
                "run" if index == 1 && !is_shell && !is_python => {}
                "python" | "python3" if name == "uv" => {}
                "tsx" | "ts-node" | "bun" if is_runner => start.program = word.to_string(),
                "-" => {
                    start.arguments = words[index + 1..].to_vec();
                    break;
                }
                "-c" | "-command" | "-e" | "-p" | "--eval" | "--print"
                    if (lower.starts_with("-c") || !is_shell) && !(is_python && *word != *"-c") =>
                {
                    start.code = words
                        .get(index + 1)
                        .map_or(Code::Unknown, |code| Code::Inline(code.clone()));
                    start.arguments = words.get(index + 2..).unwrap_or_default().to_vec();
                    break;
                }
                "--version" | "-v" | "--check" | "--test" => return None,
                "-m" => {
                    let module = words
                        .get(index + 1)
                        .and_then(Value::known_text)
                        .filter(|_| is_python);
                    start.code = module
                        .and_then(|name| self.find_main_module(name))
                        .map_or(Code::Unknown, Code::File);
                    start.options.push(word.to_string());
                    start.arguments = words.get(index + 2..).unwrap_or_default().to_vec();
                    break;
                }
                _ if lower.starts_with('-') => {
                    start.options.push(word.to_string());
                    if OPTIONS_WITH_VALUE
                        .iter()
                        .any(|option| *option == &*word || *option == lower)
                    {
                        index += 1;
                        start
                            .options
                            .extend(words.get(index).map(|value| value.spelt().to_string()));
                    }
                }
                _ => {
                    let is_script = |path: &PathBuf| {
                        Language::from_program(&name) != Some(Language::Other) && !is_runner
                            || Language::from_extension(path).is_some()
                    };
                    start.code = file_at(index)
                        .filter(is_script)
                        .map_or(Code::Unknown, Code::File);
                    start.arguments = words[index + 1..].to_vec();
                    break;
                }
            }
            index += 1;
        }
        Some(start)
    }
}

/// Names the interpreter of a script that is run directly, by its first line or its extension.
pub(super) fn name_interpreter(start: &mut Start, path: &Path, text: &str) {
    if start.program.is_empty()
        && let Some(shebang) = Shebang::parse(text.as_bytes())
    {
        (start.program, start.options) = (shebang.program, shebang.args);
        return;
    }
    let is_direct = start.program.is_empty();
    start.program = match (
        Language::from_extension(path),
        path.extension().and_then(|extension| extension.to_str()),
    ) {
        (Some(Language::Python), _) => UNKNOWN_PYTHON,
        (Some(Language::Node), _) if is_direct => "node",
        (Some(Language::Node), _) | (_, Some("ts" | "mts")) => "tsx",
        (Some(Language::Shell(Dialect::Pwsh)), _) => "pwsh",
        (Some(Language::Shell(Dialect::Cmd)), _) if !text.starts_with(':') => "cmd",
        (Some(Language::Other), _) => "",
        _ => "bash",
    }
    .into();
}

pub(super) fn interpreter_of(start: &Start, script: Option<&Path>) -> Option<Interpreter> {
    let name = program_name(&start.program).into_owned();
    let has_loader = start.options.iter().any(|option| {
        option.contains("tsx") || option.contains("ts-node") || option.contains("-types")
    });
    Some(match (Language::from_program(&name), &*name) {
        (_, "powershell") => Interpreter::WindowsPowerShell,
        (Some(Language::Shell(Dialect::Pwsh)), _) => Interpreter::PowerShell,
        (Some(Language::Shell(_)), _) => Interpreter::Shell,
        (Some(Language::Python), _) | (_, UNKNOWN_PYTHON) => {
            Interpreter::Python(start.program.clone())
        }
        (Some(Language::Node), _)
            if !has_loader
                && !start
                    .options
                    .iter()
                    .any(|option| option.ends_with("module")) =>
        {
            Interpreter::Node(start.program.clone())
        }
        (Some(Language::Node), _) | (_, "bun" | "tsx" | "ts-node" | "deno") => {
            Interpreter::Bundling(name)
        }
        (_, "npx" | "bunx") if has_loader => Interpreter::Bundling("tsx".into()),
        (_, "uv")
            if script.is_none_or(|path| {
                matches!(
                    Language::from_extension(path),
                    None | Some(Language::Python)
                )
            }) =>
        {
            let installs_more = start.options.iter().any(|option| {
                option.starts_with("--with")
                    || option.starts_with("--project")
                    || option.starts_with("--directory")
            });
            Interpreter::Uv((!installs_more).then(Vec::new))
        }
        _ => return None,
    })
}
