//! The built-in functions of Python, and its modules `sys` and `json`.

use hookwright_protocol::Os;
use hookwright_syntax::document::Span;
use hookwright_syntax::python::{is_standard_module, is_unix_only, minor_that_adds};

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::{FactKind, Stream};
use crate::analysis::behaviour::flow::Truth;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::{Reader, Sink, UNKNOWN_PYTHON};
use crate::analysis::behaviour::text::{has_holes, is_hole};
use crate::analysis::behaviour::value::Value;

impl Reader<'_> {
    pub fn python_global(&mut self, name: &str, span: &Span) -> Value {
        let text = self.scope.unit.text.clone();
        // It may be imported or assigned in a branch that was passed over.
        let is_bound = || {
            let binds = |line: &str| {
                line.contains("import ")
                    || line.contains(&format!("{name} ="))
                    || line.contains(&format!("as {name}"))
                    || line.contains(&format!("class {name}"))
            };
            text.split(['\n', ';'])
                .any(|line| line.contains(name) && binds(line))
                || text.contains("import *")
                || text.contains("import (")
        };
        let is_often_imported = name == "Path" || is_standard_module(name);
        if is_often_imported && !has_holes(&text) && !is_bound() {
            self.note(FactKind::UndefinedName(name.into()), self.place(span));
        }
        match name {
            "__name__" => Value::text(if self.scope.unit.is_main {
                "__main__"
            } else {
                "module"
            }),
            "__file__" => self.own_path(),
            "__package__" if self.scope.unit.is_main => Value::Null,
            _ => Value::library(name),
        }
    }

    pub fn python_member(&mut self, parent: &str, name: &str, span: &Span) -> Value {
        let dotted = format!("{parent}.{name}");
        if let Some(minor) = minor_that_adds(&dotted) {
            self.require_python(minor, &format!("`{dotted}`"), self.place(span));
        }
        let is_tested = || self.scope.unit.text.contains(&format!("hasattr({parent}"));
        if self.os() == Os::Windows && is_unix_only(&dotted) && !is_tested() {
            self.note(FactKind::UnixOnly(dotted.clone()), self.place(span));
        }
        let by_system = |names: [&str; 3]| {
            Value::text(
                names[[Os::Windows, Os::Macos, Os::Linux]
                    .iter()
                    .position(|os| *os == self.os())
                    .unwrap_or_default()],
            )
        };
        match &*dotted {
            "sys.platform" => by_system(["win32", "darwin", "linux"]),
            "os.name" => by_system(["nt", "posix", "posix"]),
            "sys.executable" => self
                .process
                .interpreter
                .python_program()
                .map_or(Value::text(UNKNOWN_PYTHON), Value::text),
            "sys.argv" => {
                let script = self
                    .process
                    .script
                    .as_ref()
                    .map_or("-c".into(), |path| path.to_string_lossy().into_owned());
                self.argument_list(vec![Value::text(script)])
            }
            "sys.version_info" => match self.python_minor() {
                Some(minor) => self.new_list([3, minor.into(), 0].map(Value::number).into()),
                None => Value::Unknown,
            },
            "typing.TYPE_CHECKING" => Value::Bool(false),
            "sys.__stdout__" | "sys.__stderr__" | "sys.__stdin__" => {
                Value::library(dotted.replace('_', ""))
            }
            _ if parent == "os.environ" && name.starts_with(|c: char| !c.is_lowercase()) => {
                self.environment_variable(name, &self.place(span))
            }
            _ => Value::library(dotted),
        }
    }

    pub fn set_python_member(&mut self, parent: &str, name: &str, value: &Value) {
        match (parent, name) {
            ("sys", "stdin") => self.process.has_utf8_stdin = true,
            ("sys", "stdout" | "stderr") => {
                self.process.has_utf8_stdout |= name == "stdout";
                self.process.has_replaced_streams |=
                    !matches!(value, Value::Library(stream) if stream.contains(name));
            }
            ("sys", "path") => self.process.search_path.push(None),
            ("sys.modules", _) if has_holes(name) => self.process.search_path.push(None),
            ("sys.modules", _) => _ = self.process.modules.insert(name.into(), Value::Unknown),
            _ => {}
        }
    }

    pub fn call_python(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, place) = (arguments.at(0), &arguments.place);
        Some(match name {
            "print" => {
                let line = self.shown(&arguments.values);
                self.write_to(
                    arguments
                        .named("file")
                        .unwrap_or(&Value::library("sys.stdout")),
                    &line,
                    place,
                )
            }
            "sys.stdout.write"
            | "sys.stderr.write"
            | "sys.stdout.buffer.write"
            | "sys.stderr.buffer.write" => self.write_to(
                &Value::library(name.trim_end_matches(".write")),
                first,
                place,
            ),
            "sys.exit" | "exit" | "quit" | "SystemExit" | "os._exit" => {
                self.python_exit(first, place)
            }
            "sys.stdin.read" | "sys.stdin.readline" | "input" => {
                self.read_text_from_stdin(&place.narrowed_to("sys.stdin"))
            }
            "sys.stdin.buffer.read" | "sys.stdin.buffer.readline" => self.read_stdin(false, place),
            "sys.stdin.isatty" | "sys.stdout.isatty" | "sys.stderr.isatty" => Value::Bool(false),
            "sys.stdin.reconfigure" | "sys.stdout.reconfigure" => {
                self.process.has_utf8_stdin |= name.contains("stdin");
                self.process.has_utf8_stdout |= name.contains("stdout");
                Value::Null
            }
            "io.TextIOWrapper" | "codecs.getwriter" | "codecs.getreader" => first.clone(),
            "contextlib.redirect_stdout" | "contextlib.redirect_stderr" | "os.dup2" => {
                self.process.has_replaced_streams = true;
                Value::Unknown
            }
            "json.loads" => self.parse_json(first),
            "json.load" => {
                let text = match first {
                    Value::Library(stream) if &**stream == "sys.stdin" => {
                        self.read_text_from_stdin(&place.narrowed_to("sys.stdin"))
                    }
                    Value::Library(stream) if stream.contains("stdin") => {
                        self.read_stdin(false, place)
                    }
                    _ => Value::Unknown,
                };
                self.parse_json(&text)
            }
            "json.dumps" => self.dump_json(arguments),
            "json.dump" => {
                let text = self.dump_json(arguments);
                self.write_to(arguments.get(1, "fp"), &text, place)
            }
            "str" | "os.fspath" | "list" | "tuple" | "set" | "frozenset" | "textwrap.dedent"
            | "asyncio.run" | "copy.deepcopy"
                if !matches!(first, Value::Null) =>
            {
                first.clone()
            }
            "Exception" | "RuntimeError" | "ValueError" | "PermissionError"
                if first.place().is_some() =>
            {
                first.clone()
            }
            "importlib.util.find_spec" => {
                self.tested_paths.extend(first.known_text().map(Into::into));
                Value::Unknown
            }
            "select.select" if self.os() == Os::Windows && place.text().contains("stdin") => {
                self.note(
                    FactKind::UnixOnly("select.select([sys.stdin])".into()),
                    place.clone(),
                );
                Value::Unknown
            }
            "typing.cast" => arguments.at(1).clone(),
            "int" if matches!(first, Value::Number(..)) => first.clone(),
            "bool" => self.truth(first).to_value(),
            "len" => self.length(first),
            "dict" if matches!(first, Value::Field(_)) => first.clone(),
            "dict" => {
                let object = self.new_object(Default::default());
                self.standard_method(&object, "update", arguments);
                object
            }
            "isinstance" => self.is_instance(first, arguments.at(1)),
            "hasattr" if matches!(first, Value::Library(stream) if stream.starts_with("sys.std")) => {
                Value::Bool(true)
            }
            "getattr"
                if matches!(first, Value::Library(parent) if parent.starts_with("sys"))
                    || matches!(first, Value::Module(_)) =>
            {
                self.member(first, arguments.at(1), &(0..0))
            }
            "re.compile" => first.map(|source| {
                if let Value::Text(text, place) = source {
                    Value::Pattern(text.clone(), place.clone())
                } else {
                    Value::Unknown
                }
            }),
            "re.search" | "re.match" | "re.fullmatch" => {
                self.note_path_test(arguments.at(1), first, place);
                arguments.derived()
            }
            "dataclasses.dataclass"
                if arguments
                    .named("slots")
                    .or(arguments.named("kw_only"))
                    .is_some() =>
            {
                self.require_python(10, "this option of `dataclass`", place.clone());
                Value::Unknown
            }
            "platform.system" => self.node_platform().map_text(|name| match name {
                "win32" => "Windows".into(),
                "darwin" => "Darwin".into(),
                _ => "Linux".into(),
            }),
            _ => return self.call_python_system(name, arguments),
        })
    }

    fn is_instance(&self, value: &Value, class: &Value) -> Value {
        let wanted = match class {
            Value::Library(class) if &**class == "dict" => "object",
            Value::Library(class) if &**class == "str" => "string",
            Value::Library(class) if &**class == "list" => "list",
            _ => return Value::derived_from([value]),
        };
        value.map(|value| match self.type_of(value) {
            Some(kind) => Value::Bool(kind == wanted),
            None if matches!(value, Value::Null) => Value::Bool(false),
            None => Value::derived_from([value]),
        })
    }

    /// `None` is 0, and a text is printed and is 1.
    fn python_exit(&mut self, code: &Value, place: &Place) -> Value {
        if let Value::Text(..) = code {
            self.print(self.streams.stderr, code, place);
        }
        let code = code.map(|code| match code {
            Value::Null => Value::number(0),
            Value::Text(..) => Value::number(1),
            other => other.clone(),
        });
        if code
            .alternatives()
            .iter()
            .any(|code| matches!(code, Value::Number(2, _)))
        {
            self.calls.refusals.push(place.clone());
        }
        self.exit(&code, place)
    }

    /// By default all that is not ASCII is escaped, and so is safe in any code page.
    fn dump_json(&mut self, arguments: &Arguments) -> Value {
        let json = self.to_json(arguments.at(0));
        if arguments
            .named("ensure_ascii")
            .is_some_and(|flag| self.truth(flag) == Truth::Known(false))
        {
            // A text that was read in the code page is written back as it was.
            self.process.has_unescaped_json |= self.type_of(arguments.at(0)) == Some("object")
                && json
                    .alternatives()
                    .iter()
                    .any(|json| has_holes(&json.spelt()));
            return json;
        }
        json.map(|json| match json {
            Value::Text(text, place) if !text.is_ascii() => Value::Text(
                text.replace(|c: char| !c.is_ascii() && !is_hole(c), "?")
                    .into(),
                place.clone(),
            ),
            other => other.clone(),
        })
    }

    fn write_to(&mut self, file: &Value, text: &Value, place: &Place) -> Value {
        let (sink, is_text) = match file.usual() {
            Value::Library(stream) if stream.starts_with("sys.stdout") => {
                (self.streams.stdout, !stream.ends_with("buffer"))
            }
            // Python escapes what stderr cannot encode.
            Value::Library(stream) if stream.starts_with("sys.stderr") => {
                (self.streams.stderr, false)
            }
            Value::Object(_) => return self.write_to_file(file, text, place),
            _ => {
                self.print_unknown(text, place);
                return Value::Null;
            }
        };
        let is_read = matches!(sink, Sink::Host(Stream::Stdout) | Sink::Captured(_));
        let is_unescaped = std::mem::take(&mut self.process.has_unescaped_json);
        if self.os() == Os::Windows && is_text && is_read && !self.process.has_utf8_stdout {
            if let Some((letter, written)) = outside_code_page(text) {
                let place = written.unwrap_or(place).narrowed_to(&letter.to_string());
                self.note(FactKind::PrintsInDefaultEncoding(Some(letter)), place);
            } else if is_unescaped {
                self.note(FactKind::PrintsInDefaultEncoding(None), place.clone());
            }
        }
        self.print_from_code(sink, text, place);
        Value::Null
    }
}

/// The first character of a text that code page 1252 lacks, and where that text is written out.
pub(super) fn outside_code_page(text: &Value) -> Option<(char, Option<&Place>)> {
    const BEYOND_LATIN_1: &str = "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ";
    text.alternatives().iter().find_map(|text| {
        let Value::Text(text, place) = text else {
            return None;
        };
        let letter = text
            .chars()
            .find(|c| *c > '\u{ff}' && !is_hole(*c) && !BEYOND_LATIN_1.contains(*c))?;
        Some((letter, place.as_ref()))
    })
}
