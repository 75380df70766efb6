//! PowerShell's variables and commands. Their names are in lower case.

use std::rc::Rc;

use hookwright_protocol::Os;
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::{FactKind, ImportFault};
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{HOLE, last_name, parent_path};
use crate::analysis::behaviour::value::{Unit, Value};

/// Commands that print nothing of their own, whatever they are given.
const QUIET_COMMANDS: [&str; 9] = [
    "out-null",
    "out-file",
    "set-content",
    "add-content",
    "set-strictmode",
    "set-location",
    "remove-item",
    "start-sleep",
    "write-verbose",
];

impl Reader<'_> {
    pub fn powershell_global(&mut self, name: &str, span: &Span) -> Value {
        match name {
            "$input" => self.read_text_from_stdin(&self.place(span)),
            "$pscommandpath" => self.own_path(),
            "$psscriptroot" => self.own_path().map_text(parent_path),
            "$home" => self.home_folder(),
            // Windows PowerShell has none of the three, so `$IsWindows` may be false there.
            "$iswindows" if self.os() != Os::Windows => Value::Bool(false),
            "$ismacos" => Value::Bool(self.os() == Os::Macos),
            "$islinux" => Value::Bool(self.os() == Os::Linux),
            _ if name.starts_with('$') => {
                let roots = &self.analysis.invocation.roots;
                // A host may paste a root into the command before PowerShell reads it.
                let root = roots
                    .iter()
                    .find(|(root, _)| root.eq_ignore_ascii_case(&name[1..]));
                root.filter(|_| self.scope.unit.path.is_none())
                    .map_or(Value::Unknown, |(_, root)| Value::text(root.as_str()))
            }
            _ => Value::library(name),
        }
    }

    pub fn call_powershell(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let place = &arguments.place;
        let named = [
            "|",
            "$inputobject",
            "$object",
            "$message",
            "$path",
            "$literalpath",
        ]
        .into_iter()
        .find_map(|name| arguments.named(name));
        let first = named.unwrap_or(arguments.at(0));
        Some(match name {
            "write-output" | "echo" => {
                match first {
                    Value::Null => {}
                    unknown if unknown.is_unknown() => {
                        self.print_unknown_to(self.streams.stdout, first, place)
                    }
                    _ => self.print(self.streams.stdout, first, place),
                }
                Value::Null
            }
            "write-warning" => {
                self.print_unknown_to(self.process.stdout, first, place);
                Value::Null
            }
            "write-host"
            | "[console].writeline"
            | "[console].write"
            | "[console].out.writeline"
            | "[console].out.write" => {
                self.print(self.process.stdout, first, place);
                Value::Null
            }
            "write-error" if self.stops_on_error() && arguments.named("$erroraction").is_none() => {
                self.print(self.streams.stderr, first, place);
                if self.calls.tries == 0 {
                    self.exit(&Value::number(1), place)
                } else {
                    self.throw(first, place)
                }
            }
            "add-member" => {
                self.mark_open(first);
                Value::Null
            }
            "get-location" if self.process.shell.folder.is_none() => {
                Value::text(self.analysis.invocation.working_dir.to_string_lossy())
            }
            "write-error"
            | "[console].error.writeline"
            | "[console].error.write"
            | "$host.ui.writeerrorline" => {
                self.print(self.streams.stderr, first, place);
                Value::Null
            }
            "exit" | "[environment].exit" => self.exit(
                &first.map(|code| {
                    if matches!(code, Value::Null) {
                        Value::number(0)
                    } else {
                        code.clone()
                    }
                }),
                place,
            ),
            "[console].in.readtoend" | "[console].in.readline" | "[console].readline" => {
                self.read_text_from_stdin(place)
            }
            "[console].openstandardinput" => {
                self.read_text_from_stdin(place);
                Value::Unknown
            }
            "[string].isnullorempty" | "[string].isnullorwhitespace" => {
                self.truth(first).negated().to_value()
            }
            "convertfrom-json" => self.parse_json(first),
            "convertto-json" => self.to_json(first),
            "out-string" | "resolve-path" => first.clone(),
            "join-path" => {
                let parts: Vec<_> = named
                    .into_iter()
                    .chain(&arguments.values)
                    .chain(arguments.named("$childpath"))
                    .cloned()
                    .collect();
                self.join_paths(&parts, false)
            }
            "split-path" => match (arguments.named("$leaf"), arguments.named("$parent")) {
                (Some(_), _) => first.map_text(last_name),
                (_, Some(path @ Value::Text(..))) => path.map_text(parent_path),
                _ => first.map_text(parent_path),
            },
            "test-path" => self.test_path(first),
            "." | "import-module" => self.dot_source(first, place),
            "&" if matches!(first, Value::Function(_)) => {
                self.call(first, None, &arguments.with(arguments.values[1..].to_vec()))
            }
            "&" => self.start_from_powershell(arguments.values.clone(), arguments),
            _ if QUIET_COMMANDS.contains(&name) => Value::Null,
            _ if !name.contains(['-', '[', '$']) => {
                let words = [Value::text(name)]
                    .into_iter()
                    .chain(arguments.values.iter().cloned())
                    .collect();
                self.start_from_powershell(words, arguments)
            }
            _ => return None,
        })
    }

    fn stops_on_error(&self) -> bool {
        let preference = self
            .scope
            .find("$erroractionpreference")
            .map(|slot| self.store.get(slot));
        preference
            .and_then(Value::known_text)
            .is_some_and(|text| text.eq_ignore_ascii_case("stop"))
    }

    /// An option's value is known only by the option's name, so options are put before the other words.
    fn start_from_powershell(&mut self, mut words: Vec<Value>, arguments: &Arguments) -> Value {
        let mut options = Vec::new();
        for (name, value) in &arguments.named {
            if let Some(name) = name.strip_prefix('$') {
                options.push(Value::text(format!("-{name}")));
                options.extend((!matches!(value, Value::Bool(_))).then(|| value.clone()));
            }
        }
        let names_script = words
            .iter()
            .skip(1)
            .any(|word| word.spelt().contains(['.', HOLE]));
        let is_script = words
            .first()
            .is_some_and(|word| word.spelt().ends_with(".ps1"));
        let at = if names_script || is_script {
            words.len()
        } else {
            words.len().min(1)
        };
        words.splice(at..at, options);
        let outer = self.streams.stdin;
        if let Some(piped) = arguments.named("|") {
            self.streams.stdin = self.store.add(piped.clone());
        }
        self.note_start(&words, true, &arguments.place);
        let in_command = (
            Rc::as_ptr(&self.analysis.command),
            arguments.place.span.start,
        );
        let steps = self.steps_by_place.get(&in_command);
        let step = steps
            .filter(|_| arguments.place.file().is_none())
            .and_then(|steps| steps.last());
        let code = self.start_program(&words, step.copied(), &arguments.place);
        // A command ends as its last program does, and a script with 0.
        if self.scope.unit.path.is_none() {
            self.set_status(code);
        }
        self.streams.stdin = outer;
        Value::Null
    }

    /// Follows a script whose functions and variables become the caller's.
    fn dot_source(&mut self, path: &Value, place: &Place) -> Value {
        let Some(path) = path.known_text().and_then(|path| self.local_path(path)) else {
            self.behaviour.is_partial = true;
            return Value::Null;
        };
        let written = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let fault = if self.context.files.exists(&path) {
            self.shipping_fault(&path)
        } else {
            Some(ImportFault::MissingFile(path.clone()))
        };
        if let Some(fault) = fault.filter(|_| !self.has_tested(&path)) {
            self.note(FactKind::FailedImport(written, fault), place.clone());
        }
        if self
            .process
            .modules
            .insert(path.clone(), Value::Null)
            .is_none()
            && let Some(text) = self.read_code(&path)
            && let Some(scope) = self.follow_unit(
                Unit::file(SourceLanguage::PowerShell, &path, text),
                |_, _| {},
            )
        {
            self.import_all_names(&Value::Module(scope));
        }
        Value::Null
    }
}
