//! The globals of JavaScript, and the streams of node, bun and Deno.

use std::cell::RefCell;
use std::rc::Rc;

use hookwright_protocol::{Os, intent};
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::Condition;
use crate::analysis::behaviour::reader::{Interpreter, Reader};
use crate::analysis::behaviour::text::{normalise_path, parent_path};
use crate::analysis::behaviour::value::{RecordKind, Value};

/// What scripts take from node's modules, and sometimes forget to.
const OFTEN_IMPORTED: [&str; 10] = [
    "fs",
    "path",
    "os",
    "execSync",
    "execFileSync",
    "spawnSync",
    "existsSync",
    "readFileSync",
    "writeFileSync",
    "mkdirSync",
];

impl Reader<'_> {
    pub fn javascript_global(&mut self, name: &str, span: &Span) -> Value {
        let unit = self.scope.unit.clone();
        let is_commonjs_only = matches!(
            name,
            "require" | "__dirname" | "__filename" | "module" | "exports"
        );
        if is_commonjs_only
            && unit.lacks_require
            && !unit.text.contains(&format!("typeof {name}"))
            && !declares(&unit.text, name)
        {
            self.note(FactKind::NotInModule(name.into()), self.place(span));
        }
        // Code after `node -e` has all of node's modules as globals.
        if OFTEN_IMPORTED.contains(&name)
            && unit.path.is_some()
            && !unit.is_bundle
            && !declares(&unit.text, name)
        {
            self.note(FactKind::UndefinedName(name.into()), self.place(span));
        }
        match name {
            "__filename" => self.own_path(),
            "__dirname" => self.own_path().map_text(parent_path),
            "this" => Value::Unknown,
            _ => Value::library(name),
        }
    }

    /// The path of the file that is being read.
    pub fn own_path(&self) -> Value {
        let path = self.scope.unit.path.as_ref();
        path.map_or(Value::Unknown, |path| {
            Value::text(normalise_path(&path.to_string_lossy()))
        })
    }

    pub fn javascript_member(&mut self, parent: &str, name: &str) -> Value {
        match (parent, name) {
            (_, "default") | ("fs", "promises") | ("path", "posix") => Value::library(parent),
            ("globalThis" | "global", _) => Value::library(name),
            ("Bun" | "import.meta", "env") => Value::library("process.env"),
            ("Bun" | "Deno", "stdin" | "stdout" | "stderr") => {
                Value::library(format!("process.{name}"))
            }
            ("process", "platform") => self.node_platform(),
            ("process", "execPath") => match &self.process.interpreter {
                Interpreter::Node(program) | Interpreter::Bundling(program) => {
                    Value::text(program.as_str())
                }
                _ => Value::Unknown,
            },
            ("process" | "Bun", "argv") => {
                let script = self
                    .process
                    .script
                    .as_ref()
                    .map(|path| Value::text(normalise_path(&path.to_string_lossy())));
                self.argument_list([Value::Unknown].into_iter().chain(script).collect())
            }
            ("process", "exitCode") => self.store.get(self.process.status).clone(),
            ("process.stdin" | "process.stdout" | "process.stderr", "isTTY") => Value::Null,
            ("process.stdin", "fd") => Value::number(0),
            ("process.stdout", "fd") => Value::number(1),
            ("process.stderr", "fd") => Value::number(2),
            ("import.meta", "url") => self.own_path().map_text(|path| format!("file://{path}")),
            ("import.meta", "filename" | "path") => self.own_path(),
            ("import.meta", "dirname" | "dir") => self.own_path().map_text(parent_path),
            ("import.meta", "main") => Value::Bool(self.scope.unit.is_main),
            ("require", "main") => match self.scope.outermost().own("module") {
                Some(slot) if self.scope.unit.is_main => self.store.get(slot).clone(),
                _ => self.new_open_object(&[]),
            },
            _ => Value::library(format!("{parent}.{name}")),
        }
    }

    pub fn node_platform(&self) -> Value {
        Value::text(match self.os() {
            Os::Windows => "win32",
            Os::Macos => "darwin",
            Os::Linux => "linux",
        })
    }

    pub fn call_javascript(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, place) = (arguments.at(0), &arguments.place);
        Some(match name {
            "require" => self.require(first, place),
            "import" => self.import_at_run_time(first, place),
            "require.resolve" | "import.meta.resolve" => {
                self.tested_paths.extend(first.known_text().map(Into::into));
                Value::Unknown
            }
            "Error" if first.place().is_some() && intent::says_refused(&first.spelt()) => {
                first.clone()
            }
            "module.createRequire" => Value::library("require"),
            "console.log" | "console.info" | "console.debug" | "console.error" | "console.warn" => {
                let is_error = matches!(name, "console.error" | "console.warn");
                let line = self.shown(&arguments.values);
                self.print_from_code(
                    if is_error {
                        self.streams.stderr
                    } else {
                        self.streams.stdout
                    },
                    &line,
                    place,
                );
                Value::Null
            }
            "process.stdout.write" | "process.stderr.write" | "process.stdout.end" => {
                self.print_from_code(
                    if name.contains("err") {
                        self.streams.stderr
                    } else {
                        self.streams.stdout
                    },
                    first,
                    place,
                );
                if let Some(callback @ Value::Function(_)) = arguments.values.last() {
                    self.call_later(callback, Value::Null, Condition::None, place);
                }
                Value::Unknown
            }
            "process.exit" | "Deno.exit" => {
                let status = self.store.get(self.process.status).clone();
                self.exit(
                    &first.map(|code| {
                        if matches!(code, Value::Null) {
                            status.clone()
                        } else {
                            code.clone()
                        }
                    }),
                    place,
                )
            }
            "process.stdin.on" | "process.stdin.once" | "process.stdin.addListener" => {
                self.listen_to_stdin(arguments)
            }
            "process.stdin.setEncoding"
            | "process.stdin.resume"
            | "process.stdin.stream"
            | "readline.createInterface" => Value::library("process.stdin"),
            "process.stdin.read" | "process.stdin.text" | "process.stdin.toArray" => {
                self.read_text_from_stdin(place)
            }
            "Response" | "stream/consumers.text" if matches!(first, Value::Library(stream) if stream.contains("stdin")) => {
                if name == "Response" {
                    Value::library("process.stdin")
                } else {
                    self.read_text_from_stdin(place)
                }
            }
            "process.stdin.json" | "stream/consumers.json" => {
                let text = self.read_text_from_stdin(place);
                self.parse_json(&text)
            }
            "process.on" | "process.once" | "setTimeout" | "setInterval" => {
                for callback in arguments
                    .all()
                    .filter(|value| matches!(value, Value::Function(_)))
                {
                    self.call_later(callback, Value::Unknown, Condition::Error, place);
                }
                Value::Unknown
            }
            "JSON.parse" => self.parse_json(first),
            "JSON.stringify" => self.to_json(first),
            "String" | "Object.freeze" | "Promise.resolve" | "Buffer.from" | "structuredClone"
            | "Set" | "util.promisify"
                if !matches!(first, Value::Null) =>
            {
                first.clone()
            }
            "RegExp" => first.map(|source| {
                if let Value::Text(text, place) = source {
                    Value::Pattern(text.clone(), place.clone())
                } else {
                    Value::Unknown
                }
            }),
            "Boolean" => self.truth(first).to_value(),
            "Buffer.concat" => {
                self.standard_method(first, "join", &arguments.with(vec![Value::text("")]))
            }
            "Array.isArray" => first.map(|value| {
                self.type_of(value)
                    .map_or(Value::derived_from([value]), |kind| {
                        Value::Bool(kind == "list")
                    })
            }),
            "typeof" => first.map(|value| {
                self.type_of(value)
                    .map_or(Value::derived_from([value]), |kind| {
                        Value::text(kind.replace("list", "object"))
                    })
            }),
            "Object.assign" => {
                for source in arguments.values.iter().skip(1) {
                    self.copy_entries(first, source);
                }
                first.clone()
            }
            "Object.defineProperty" | "Object.defineProperties" | "Reflect.set" => {
                self.mark_open(first);
                first.clone()
            }
            "Promise" => {
                let values = Rc::new(RefCell::new(Vec::new()));
                self.call(
                    first,
                    None,
                    &arguments.with(vec![
                        Value::Resolver(values.clone()),
                        Value::library("reject"),
                    ]),
                );
                Value::any_of(values.take())
            }
            "Promise.race" | "Promise.any" => self.any_item(first),
            _ => return self.call_node_module(name, arguments),
        })
    }

    fn listen_to_stdin(&mut self, arguments: &Arguments) -> Value {
        let (callback, place) = (arguments.at(1), &arguments.place);
        match arguments.at(0).known_text() {
            Some("data" | "line") => {
                let text = self.read_text_from_stdin(place);
                self.call_later(callback, text, Condition::None, place)
            }
            Some("error") => self.call_later(callback, Value::Unknown, Condition::Error, place),
            _ => self.call_later(callback, Value::Null, Condition::None, place),
        };
        Value::library("process.stdin")
    }

    /// As `typeof` names it, but `list` for an array.
    pub fn type_of(&self, value: &Value) -> Option<&'static str> {
        Some(match value {
            Value::Text(..) | Value::Stdin => "string",
            Value::Number(..) => "number",
            Value::Bool(_) => "boolean",
            Value::Function(_) => "function",
            Value::Field(path) if path.is_empty() => "object",
            Value::Object(slot) => match self.states(*slot).first()?.kind {
                RecordKind::List => "list",
                RecordKind::Class => "function",
                RecordKind::Object | RecordKind::Instance => "object",
            },
            _ => return None,
        })
    }
}

/// Whether some line that has the name could declare it. A function may use a name that is declared further down.
fn declares(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    memchr::memmem::find_iter(text.as_bytes(), name).any(|start| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        let is_whole = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
        let is_used = after.starts_with(['.', '(']) && !before.ends_with("function ");
        let is_argument = before.ends_with('(') && name.starts_with("__");
        is_whole
            && !is_used
            && !is_argument
            && after
                .trim_start()
                .starts_with(['=', ',', '}', ')', ':', '(', 'f'])
    })
}
