//! The shell's own commands.

use super::conditions::both;
use crate::analysis::behaviour::comparison::WorkKind;
use crate::analysis::behaviour::flow::{Condition, Truth};
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::{FrameKind, Reader};
use crate::analysis::behaviour::text::{normalise_path, unescape};
use crate::analysis::behaviour::value::Value;
use crate::analysis::builtin::is_builtin;

fn is_option(word: &&Value) -> bool {
    word.known_text()
        .is_some_and(|text| text.starts_with('-') && text.len() > 1)
}

fn as_number(value: &Value) -> Value {
    value.map(|value| {
        value
            .known_text()
            .and_then(|text| text.parse().ok())
            .map_or(value.clone(), Value::number)
    })
}

impl Reader<'_> {
    /// False if it is no builtin.
    pub fn builtin_command(&mut self, name: &str, arguments: &[Value], place: &Place) -> bool {
        let operands: Vec<_> = arguments.iter().skip_while(is_option).cloned().collect();
        let mut status = Value::number(0);
        match name {
            "true" | ":" | "export" | "readonly" | "shopt" | "umask" | "disown" => {}
            "false" => status = Value::number(1),
            "exit" | "return" => {
                let code = arguments.first().map_or(self.status(), as_number);
                if name == "exit" && self.process.shell.always_succeeds {
                    self.note_exit_2(&self.chosen_here(&code, place));
                    self.exit(&Value::number(0), place);
                } else if name == "exit" {
                    self.exit(&code, place);
                } else {
                    self.leave(&[FrameKind::Function], self.chosen_here(&code, place));
                }
            }
            "break" => _ = self.leave(&[FrameKind::Breakable, FrameKind::Function], Value::Unknown),
            "continue" => _ = self.leave(&[FrameKind::Round, FrameKind::Function], Value::Unknown),
            "echo" => self.echo(arguments, place),
            "printf" => self.shell_printf(arguments, place),
            "test" | "[" => {
                let truth = self.plain_test(
                    &arguments[..arguments.len().saturating_sub(usize::from(name == "["))],
                );
                self.note_test(truth, place);
                status = truth.choose(Value::number(0), Value::number(1));
            }
            "cd" | "pushd" | "popd" => {
                let folder = operands
                    .first()
                    .and_then(Value::known_text)
                    .and_then(|path| self.local_path(path));
                status = if folder
                    .as_ref()
                    .is_some_and(|folder| self.context.files.is_folder(folder))
                {
                    status
                } else {
                    Value::Unknown
                };
                self.process.shell.folder =
                    folder.map(|folder| normalise_path(&folder.to_string_lossy()));
            }
            "pwd" => self.print(
                self.streams.stdout,
                &self
                    .process
                    .shell
                    .folder
                    .clone()
                    .map_or(Value::Unknown, Value::text),
                place,
            ),
            "set" => {
                let words: Vec<_> = arguments
                    .iter()
                    .map(|word| word.spelt().to_string())
                    .collect();
                self.process.shell.apply_options(&words);
                let sets_arguments = words
                    .first()
                    .is_some_and(|word| word == "--" || !word.starts_with(['-', '+']));
                // A wrapper that turns its arguments into Windows' paths still names the same files.
                if sets_arguments && !place.whole_text().contains("cygpath") {
                    self.process.arguments = None;
                }
            }
            "shift" => match &mut self.process.arguments {
                Some(all) if arguments.is_empty() && self.calls.loops == 0 => {
                    drop(all.drain(..all.len().min(1)))
                }
                unknown => *unknown = None,
            },
            "local" | "declare" | "typeset" | "unset" => self.declare_names(name, &operands),
            "read" | "mapfile" | "readarray" | "getopts" => {
                status = self.read_into_variables(name, arguments, place)
            }
            "command" | "type" | "which" | "hash" => {
                status = self
                    .look_for_programs(name, &operands, place)
                    .choose(Value::number(0), Value::number(1))
            }
            "trap" if matches!(arguments, [action, signal] if action.known_text() == Some("exit 0") && matches!(signal.known_text(), Some("EXIT" | "0"))) =>
            {
                self.process.shell.always_succeeds = true;
            }
            "eval" | "trap" | "alias" => {
                self.process.shell.always_succeeds = false;
                if name == "eval" {
                    self.note_work(WorkKind::Runs, place);
                }
                let ends_script = arguments.iter().any(|word| word.spelt().contains("exit"));
                self.process.shell.has_unknown_definitions |= name == "eval";
                self.behaviour.is_partial |= name == "eval" || ends_script;
                status = Value::Unknown;
            }
            _ if is_builtin(name) => status = Value::Unknown,
            _ => return false,
        }
        self.set_status(status);
        true
    }

    fn echo(&mut self, arguments: &[Value], place: &Place) {
        let is_flag =
            |word: &&Value| matches!(word.known_text(), Some("-n" | "-e" | "-E" | "-ne" | "-en"));
        let has_escapes = arguments
            .iter()
            .take_while(is_flag)
            .any(|flag| flag.spelt().contains('e'));
        let words = arguments.iter().skip_while(is_flag).cloned();
        let line = words
            .reduce(|line, word| line.joined(&Value::text(" ")).joined(&word))
            .unwrap_or(Value::text(""));
        self.print(
            self.streams.stdout,
            &if has_escapes {
                line.map_text(unescape)
            } else {
                line
            },
            place,
        );
    }

    fn shell_printf(&mut self, arguments: &[Value], place: &Place) {
        let (variable, rest) = match arguments {
            [option, name, rest @ ..] if option.known_text() == Some("-v") => {
                (name.known_text(), rest)
            }
            [dashes, rest @ ..] if dashes.known_text() == Some("--") => (None, rest),
            _ => (None, arguments),
        };
        let Some((format, values)) = rest.split_first() else {
            return;
        };
        let format = format.map_text(|format| unescape(&format.replace("\\\"", "\"")));
        let mut text = self.printf(&format, values);
        // The format is used again for the values that are left over.
        if values.len() > format.spelt().matches('%').count() {
            text = text
                .joined(&Value::text("\n"))
                .joined(&Value::derived_from(values));
        }
        match variable {
            Some(name) => self.set_variable(name, text),
            None => self.print(self.streams.stdout, &text, place),
        }
    }

    fn declare_names(&mut self, command: &str, names: &[Value]) {
        for name in names.iter().filter_map(Value::known_text) {
            match command {
                "local" => self.make_local(name),
                "unset" => self.set_variable(name, Value::Null),
                _ => self.set_variable(name, Value::Unknown),
            }
        }
    }

    fn read_into_variables(&mut self, command: &str, arguments: &[Value], place: &Place) -> Value {
        let is_name = |word: &&str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let names: Vec<_> = arguments
            .iter()
            .filter_map(Value::known_text)
            .filter(is_name)
            .collect();
        let text = match self.store.get(self.streams.stdin).clone() {
            Value::Stdin if command != "getopts" => self.read_stdin(false, place),
            all @ Value::Text(..)
                if command == "read"
                    && arguments.iter().any(|word| word.known_text() == Some("")) =>
            {
                all
            }
            other => Value::derived_from([&other]),
        };
        for name in &names {
            self.set_variable(
                name,
                if names.len() == 1 {
                    text.clone()
                } else {
                    Value::derived_from([&text])
                },
            );
            if self.process.variables.contains_key(&*format!("{name}[]")) {
                self.set_variable(&format!("{name}[]"), Value::Unknown);
            }
        }
        Value::derived_from([&text])
    }

    /// `command -v` and its like. Only that one is content with some of several names.
    fn look_for_programs(&mut self, command: &str, names: &[Value], place: &Place) -> Truth {
        let count = if command == "command" { 1 } else { names.len() };
        let mut all = Truth::Known(!names.is_empty());
        for word in names.iter().take(count) {
            let Some(name) = word.known_text() else {
                self.print_unknown_to(self.streams.stdout, &Value::Unknown, place);
                return Truth::Unknown(Condition::Unknown);
            };
            let truth = self.finds_program(name, place);
            if truth != Truth::Known(false) && command != "hash" {
                self.found_programs.insert(name.into());
                self.print(self.streams.stdout, word, place);
            }
            all = both(all, truth);
        }
        all
    }
}
