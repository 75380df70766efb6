//! node's modules for files, paths and programs.

use super::paths::Connection;
use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::{Condition, Truth};
use crate::analysis::behaviour::reader::{Reader, Sink};
use crate::analysis::behaviour::text::{last_name, normalise_path, parent_path};
use crate::analysis::behaviour::value::Value;

impl Reader<'_> {
    pub fn call_node_module(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, place) = (arguments.at(0), &arguments.place);
        Some(match name.strip_suffix("Sync").unwrap_or(name) {
            "path.join" => self.join_paths(&arguments.values, false),
            "path.resolve" => self.absolute_path(&self.join_paths(&arguments.values, true)),
            "path.normalize" | "fs.realpath" => first.map_text(normalise_path),
            "path.dirname" => first.map_text(parent_path),
            "path.basename" if arguments.values.len() == 1 => first.map_text(last_name),
            "url.fileURLToPath" => first.map_text(|url| url.trim_start_matches("file://").into()),
            "url.pathToFileURL" => Value::text("file://").joined(first),
            "URL" | "url.URL" if arguments.values.len() == 1 => first.clone(),
            "URL" | "url.URL" => {
                let folder = arguments
                    .at(1)
                    .map_text(|url| parent_path(url.trim_start_matches("file://")));
                Value::text("file://").joined(&self.join_paths(&[folder, first.clone()], true))
            }
            "os.homedir" => self.home_folder(),
            "os.platform" => self.node_platform(),
            "fs.exists" | "fs.access" | "fs.stat" => {
                let exists = self.test_path(first);
                if name == "fs.existsSync" {
                    exists
                } else {
                    self.call_unknown(arguments)
                }
            }
            "fs.mkdir" => {
                self.note_new_folder(first, place);
                self.note_open(first, true, place);
                Value::Unknown
            }
            "fs.readFile" | "fs.read" | "Bun.file" => self.read_file(arguments),
            "fs.writeFile" | "fs.appendFile" | "fs.write" | "Bun.write" => {
                match self.sink_named(first) {
                    Some(sink) => self.print(sink, arguments.at(1), place),
                    None => self.note_open(first, true, place),
                }
                self.call_unknown(arguments)
            }
            "fs.open" | "fs.createWriteStream" | "fs.createReadStream" => {
                self.note_open(
                    first,
                    name.ends_with("WriteStream")
                        || arguments.at(1).known_text().is_some_and(|mode| mode != "r"),
                    place,
                );
                Value::Unknown
            }
            "child_process.exec" | "child_process.execFile" | "child_process.spawn" => {
                self.spawn(name, arguments)
            }
            _ => return None,
        })
    }

    fn sink_named(&self, file: &Value) -> Option<Sink> {
        match (file, file.known_text()) {
            (Value::Number(1, _), _) | (_, Some("/dev/stdout")) => Some(self.streams.stdout),
            (Value::Number(2, _), _) | (_, Some("/dev/stderr")) => Some(self.streams.stderr),
            (Value::Library(stream), _) if stream.ends_with("stdout") => Some(self.streams.stdout),
            (Value::Library(stream), _) if stream.ends_with("stderr") => Some(self.streams.stderr),
            _ => None,
        }
    }

    fn read_file(&mut self, arguments: &Arguments) -> Value {
        let (file, place) = (arguments.at(0), &arguments.place);
        self.note_open(file, false, place);
        if matches!(file, Value::Number(0, _)) || file.known_text() == Some("/dev/stdin") {
            return self.read_text_from_stdin(place);
        }
        self.call_unknown(arguments);
        Value::Unknown
    }

    fn spawn(&mut self, name: &str, arguments: &Arguments) -> Value {
        let place = &arguments.place;
        let takes_line = name.ends_with("exec") || name.ends_with("execSync");
        let has_list = !takes_line && self.type_of(arguments.at(1)) != Some("object");
        let options = arguments.at(if has_list { 2 } else { 1 });
        let has_shell = takes_line
            || !matches!(
                self.truth(&self.option(options, "shell")),
                Truth::Known(false)
            );
        let mut words = self.command_words(arguments.at(0), has_shell);
        if has_list && !matches!(arguments.at(1), Value::Null) {
            match self.record(arguments.at(1)) {
                Some(_) => words.extend(self.command_words(arguments.at(1), false)),
                None => words.push(Value::AnyWords),
            }
        }
        let stdio = self.option(options, "stdio");
        let inherits = |index: usize| {
            let own = self
                .items(&stdio)
                .and_then(|streams| streams.get(index).cloned());
            own.as_ref().unwrap_or(&stdio).known_text() == Some("inherit")
        };
        let input = match self.option(options, "input") {
            Value::Null => Value::Unknown,
            input => input,
        };
        let connection = Connection {
            stdin: (!inherits(0)).then_some(input),
            shares_stdout: inherits(1),
            shares_stderr: inherits(2),
        };
        let is_detached = self.truth(&self.option(options, "detached")) == Truth::Known(true);
        let is_waited_for = || {
            ["('exit'", "(\"exit\"", "('close'", "(\"close\""]
                .iter()
                .any(|event| self.scope.unit.text.contains(event))
        };
        if is_detached
            && !is_waited_for()
            && !name.ends_with("Sync")
            && connection.shares_stdout
            && matches!(self.streams.stdout, Sink::Host(_))
        {
            self.note(FactKind::LeavesChild, place.clone());
        }
        let (code, output) = self.start_child(&words, has_shell, connection, place);
        if let Some(callback @ Value::Function(_)) = arguments.values.last() {
            self.call_later(callback, Value::Unknown, Condition::Unknown, place);
        }
        match name {
            "child_process.spawnSync" => {
                self.new_open_object(&[("status", code), ("stdout", output)])
            }
            _ if name.ends_with("Sync") => output,
            _ => Value::Unknown,
        }
    }
}
