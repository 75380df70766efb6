//! Python's modules for the environment, files, paths and programs.

use hookwright_protocol::Os;

use super::paths::Connection;
use super::python::outside_code_page;
use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::Truth;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::{Reader, Sink};
use crate::analysis::behaviour::text::{last_name, parent_path};
use crate::analysis::behaviour::value::Value;
use crate::analysis::programs::is_runtime;

/// The entry of an open file that says that it has the system's code page.
const DEFAULT_ENCODING: &str = "has the default encoding";
/// With one of these words, git prints the text of files or commits, or a path that it does not escape.
const GIT_TEXT_COMMANDS: [&str; 5] = ["diff", "log", "show", "blame", "--show-toplevel"];

impl Reader<'_> {
    pub fn call_python_system(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, place) = (arguments.at(0), &arguments.place);
        Some(match name {
            "os.getenv" | "os.environ.get" | "os.environ.pop" | "os.environ.setdefault" => first
                .map(|key| match key.known_text() {
                    Some(key) => {
                        let value = self.environment_variable(key, first.place().unwrap_or(place));
                        value.map(|value| {
                            if matches!(value, Value::Null) {
                                arguments.get(1, "default").clone()
                            } else {
                                value.clone()
                            }
                        })
                    }
                    None => Value::Unknown,
                }),
            "sys.path.insert" | "sys.path.append" | "sys.path.extend" | "site.addsitedir" => {
                let added = arguments.values.last()?;
                let folders = self.items(added).unwrap_or(vec![added.clone()]);
                for folder in folders
                    .iter()
                    .flat_map(Value::alternatives)
                    .filter(|folder| !matches!(folder, Value::Null))
                {
                    self.process
                        .search_path
                        .push(folder.known_text().map(String::from));
                }
                Value::Null
            }
            "importlib.import_module"
            | "__import__"
            | "importlib.util.spec_from_file_location"
            | "runpy.run_path"
            | "runpy.run_module"
            | "exec" => {
                self.behaviour.is_partial = true;
                Value::Unknown
            }
            "os.path.join" | "pathlib.Path" | "pathlib.PurePath" => {
                self.join_paths(&arguments.values, true)
            }
            "os.path.abspath" | "os.path.realpath" => self.absolute_path(first),
            "os.path.normpath" => self.join_paths(&arguments.values, true),
            "os.path.dirname" => first.map_text(parent_path),
            "os.path.basename" => first.map_text(last_name),
            "os.path.expanduser" => self.expand_home(first),
            "pathlib.Path.home" => self.home_folder(),
            // A script that has looked at its payload is no mere wrapper, and may do without the program.
            "shutil.which"
                if arguments.all().count() == 1
                    && !self
                        .behaviour
                        .has_fact(|kind| matches!(kind, FactKind::ReadsField { .. })) =>
            {
                let name = first.known_text().filter(|name| is_runtime(name))?;
                self.finds_program(name, place)
                    .choose(first.clone(), Value::Null)
            }
            "os.path.exists" | "os.path.isfile" | "os.path.isdir" => self.test_path(first),
            "logging.basicConfig" | "logging.FileHandler" => {
                self.note_open(arguments.get(0, "filename"), true, place);
                Value::Unknown
            }
            "os.makedirs" | "os.mkdir" => {
                self.note_new_folder(first, place);
                Value::Null
            }
            "open" | "io.open" => self.open(
                first,
                arguments.get(1, "mode"),
                arguments.get(3, "encoding"),
                place,
            ),
            "subprocess.run"
            | "subprocess.call"
            | "subprocess.check_call"
            | "subprocess.check_output"
            | "subprocess.Popen"
            | "os.system" => self.subprocess(name, arguments),
            "os.execv" | "os.execvp" | "os.execve" | "os.execvpe" => {
                let mut words = self.command_words(arguments.at(1), false);
                words.splice(..words.len().min(1), [first.clone()]);
                let connection = Connection {
                    stdin: None,
                    shares_stdout: true,
                    shares_stderr: true,
                };
                let (code, _) = self.start_child(&words, false, connection, place);
                self.exit(&code, place)
            }
            _ => return None,
        })
    }

    fn expand_home(&self, path: &Value) -> Value {
        let home = self.home_folder().spelt();
        path.map_text(|path| {
            path.strip_prefix('~')
                .map_or(path.into(), |rest| format!("{home}{rest}"))
        })
    }

    /// The methods of a `Path`, which is held as text, and of an open file.
    pub fn python_file_method(
        &mut self,
        object: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (first, place) = (arguments.at(0), &arguments.place);
        Some(match name {
            "resolve" | "absolute" => self.absolute_path(object),
            "expanduser" => self.expand_home(object),
            "as_posix" => object.map_text(str::to_owned),
            "joinpath" => self.join_paths(
                &[vec![object.clone()], arguments.values.clone()].concat(),
                true,
            ),
            "with_name" => self.join_paths(&[object.map_text(parent_path), first.clone()], true),
            "exists" | "is_file" | "is_dir" => self.test_path(object),
            "mkdir" => {
                self.note_new_folder(object, place);
                Value::Null
            }
            "open" => self.open(
                object,
                arguments.get(0, "mode"),
                arguments.get(2, "encoding"),
                place,
            ),
            "read_text" => {
                self.open(object, &Value::Null, arguments.get(0, "encoding"), place);
                Value::Unknown
            }
            "write_text" => {
                let file = self.open(
                    object,
                    &Value::text("w"),
                    arguments.get(1, "encoding"),
                    place,
                );
                self.write_to_file(&file, first, place)
            }
            "write" if matches!(object, Value::Object(_)) => {
                self.write_to_file(object, first, place)
            }
            _ => return None,
        })
    }

    fn open(&mut self, path: &Value, mode: &Value, encoding: &Value, place: &Place) -> Value {
        if matches!(path, Value::Number(0, _)) || path.known_text() == Some("/dev/stdin") {
            self.note_open(path, false, place);
            return Value::library("sys.stdin.buffer");
        }
        let mode = if matches!(mode, Value::Null) {
            Some("r")
        } else {
            mode.known_text()
        };
        let writes = mode.is_some_and(|mode| mode.contains(['w', 'a', 'x']));
        self.note_open(path, writes, place);
        let is_default = self.os() == Os::Windows
            && !self.process.has_utf8_files
            && matches!(encoding, Value::Null)
            && mode.is_some_and(|mode| !mode.contains('b'));
        if is_default && !writes && self.may_hold_any_text(path) {
            self.note(
                FactKind::UsesDefaultEncoding {
                    writes,
                    is_program: false,
                },
                place.clone(),
            );
        }
        self.new_open_object(&[(DEFAULT_ENCODING, Value::Bool(is_default))])
    }

    /// Whether a file is one that the payload names, is prose, or is here and is not all ASCII.
    fn may_hold_any_text(&self, path: &Value) -> bool {
        path.alternatives().iter().any(|path| {
            match path
                .known_text()
                .and_then(|path| self.local_path(path))
                .map(|path| self.context.files.read(&path))
            {
                Some(Ok(bytes)) => !bytes.is_ascii(),
                _ => matches!(path, Value::Field(_)) || path.spelt().ends_with(".md"),
            }
        })
    }

    pub fn write_to_file(&mut self, file: &Value, text: &Value, place: &Place) -> Value {
        let is_default = self.truth(&self.option(file, DEFAULT_ENCODING)) == Truth::Known(true);
        if is_default && outside_code_page(text).is_some() {
            self.note(
                FactKind::UsesDefaultEncoding {
                    writes: true,
                    is_program: false,
                },
                place.clone(),
            );
        }
        Value::Null
    }

    fn subprocess(&mut self, name: &str, arguments: &Arguments) -> Value {
        let place = &arguments.place;
        let has_unknown_options = arguments
            .values
            .iter()
            .any(|value| matches!(value, Value::AnyWords));
        let is_on = |option: &str| {
            arguments
                .named(option)
                .is_some_and(|value| self.truth(value) != Truth::Known(false))
        };
        let has_shell = name == "os.system" || is_on("shell") || has_unknown_options;
        let words = self.command_words(arguments.get(0, "args"), has_shell);
        let connection = Connection {
            stdin: arguments
                .named("input")
                .or(arguments.named("stdin").map(|_| &Value::Unknown))
                .cloned(),
            shares_stdout: !(is_on("capture_output")
                || is_on("stdout")
                || name.ends_with("check_output")
                || has_unknown_options),
            shares_stderr: !(is_on("capture_output") || is_on("stderr") || has_unknown_options),
        };
        let decodes = (is_on("text") || is_on("universal_newlines"))
            && !is_on("encoding")
            && !is_on("errors")
            && !has_unknown_options;
        let is_word = |wanted: &str| words.iter().any(|word| word.known_text() == Some(wanted));
        let is_plain_format = |word: &Value| {
            let word = word.spelt();
            word.starts_with("--format=")
                && !["%s", "%b", "%B", "%an"]
                    .iter()
                    .any(|field| word.contains(field))
        };
        let prints_text = is_word("git")
            && !words.iter().any(is_plain_format)
            && GIT_TEXT_COMMANDS.into_iter().any(is_word)
            && ![
                "--name-only",
                "--name-status",
                "--numstat",
                "--stat",
                "--shortstat",
                "--quiet",
            ]
            .into_iter()
            .any(is_word);
        if decodes && prints_text && self.os() == Os::Windows && !self.process.has_utf8_files {
            self.note(
                FactKind::UsesDefaultEncoding {
                    writes: false,
                    is_program: true,
                },
                place.clone(),
            );
        }
        let is_waited_for = [".wait(", ".communicate(", "with subprocess.Popen"]
            .iter()
            .any(|sign| self.scope.unit.text.contains(sign));
        if name.ends_with("Popen")
            && connection.shares_stdout
            && !is_waited_for
            && matches!(self.streams.stdout, Sink::Host(_))
        {
            self.note(FactKind::LeavesChild, place.clone());
        }
        let (code, output) = self.start_child(&words, has_shell, connection, place);
        match name {
            "subprocess.run" => self.new_open_object(&[("returncode", code), ("stdout", output)]),
            "subprocess.check_output" => output,
            "subprocess.call" => code,
            _ => Value::Unknown,
        }
    }
}
