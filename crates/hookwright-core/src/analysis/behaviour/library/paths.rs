//! Puts paths together, and notes what a hook opens and starts.

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::{Reader, Sink, Streams};
use crate::analysis::behaviour::text::{HOLE, normalise_path};
use crate::analysis::behaviour::value::Value;
use crate::analysis::locate::is_absolute;

/// How a program that a script starts is connected.
pub(in crate::analysis::behaviour) struct Connection {
    /// `None` if it shares the script's.
    pub stdin: Option<Value>,
    pub shares_stdout: bool,
    pub shares_stderr: bool,
}

impl Reader<'_> {
    /// With `restarts`, an absolute part replaces those before it.
    pub fn join_paths(&self, parts: &[Value], restarts: bool) -> Value {
        let mut path = parts.first().cloned().unwrap_or(Value::Unknown);
        for part in parts.iter().skip(1) {
            path = match part.known_text() {
                Some(text) if restarts && is_absolute(text) => part.clone(),
                _ => path.joined(&Value::text("/")).joined(part),
            };
        }
        path.map(|path| match path {
            Value::Text(text, place) => Value::Text(normalise_path(text).into(), place.clone()),
            other => Value::derived_from([other]),
        })
    }

    pub fn home_folder(&self) -> Value {
        self.context
            .target
            .variable("HOME")
            .map_or(Value::Unknown, Value::text)
    }

    /// A relative path depends on where the agent is.
    pub fn absolute_path(&self, path: &Value) -> Value {
        path.map_text(|path| {
            if is_absolute(path) || path.starts_with(HOLE) {
                normalise_path(path)
            } else {
                format!("{HOLE}/{path}")
            }
        })
    }

    pub fn note_open(&mut self, path: &Value, writes: bool, place: &Place) {
        let place = path.place().unwrap_or(place).clone();
        self.note(
            FactKind::Opens {
                path: path.spelt().to_string(),
                writes,
            },
            place,
        );
    }

    pub fn note_new_folder(&mut self, path: &Value, place: &Place) {
        self.note(
            FactKind::MakesFolder(normalise_path(&path.spelt())),
            place.clone(),
        );
    }

    /// The words of a command that is given as a list, or as one text for a shell.
    pub fn command_words(&self, command: &Value, has_shell: bool) -> Vec<Value> {
        match (self.record(command), command.usual()) {
            (Some(list), _) => list
                .items
                .iter()
                .cloned()
                .chain(list.is_open.then_some(Value::AnyWords))
                .collect(),
            (None, Value::Text(text, place)) if has_shell => text
                .split_whitespace()
                .take(8)
                .map(|word| Value::Text(word.into(), place.clone()))
                .collect(),
            _ => vec![command.clone()],
        }
    }

    /// Follows a program that a script starts. Returns its exit code and, unless that is shared, its stdout.
    pub fn start_child(
        &mut self,
        words: &[Value],
        has_shell: bool,
        connection: Connection,
        place: &Place,
    ) -> (Value, Value) {
        self.note_start(words, has_shell, place);
        let outer = self.streams;
        let output = self.store.add(Value::text(""));
        self.streams = Streams {
            stdin: connection
                .stdin
                .map_or(outer.stdin, |text| self.store.add(text)),
            stdout: if connection.shares_stdout {
                outer.stdout
            } else {
                Sink::Captured(output)
            },
            stderr: if connection.shares_stderr {
                outer.stderr
            } else {
                Sink::Elsewhere
            },
        };
        let code = if has_shell {
            self.note_work_of_program(words, place);
            self.unknown_program(words, place)
        } else {
            self.start_program(words, None, place)
        };
        self.streams = outer;
        (code, self.store.get(output).clone())
    }
}
