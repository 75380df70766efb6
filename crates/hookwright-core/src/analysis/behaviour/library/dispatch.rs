//! Hands a name that the hook does not define to its language.

use std::rc::Rc;

use hookwright_syntax::document::Span;

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::code::members::ARGUMENTS_MARK;
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::{Reader, Sink};
use crate::analysis::behaviour::text::HOLE;
use crate::analysis::behaviour::value::{Record, Value};

/// The variable that holds what a JavaScript module exports. No script can name it.
pub(in crate::analysis::behaviour) const EXPORTS: &str = "the exports";
/// A longer name is no library's.
const MAX_NAME_BYTES: usize = 100;

impl Reader<'_> {
    pub fn builtin(&mut self, name: &'static str) -> Value {
        match self.scope.find(EXPORTS) {
            Some(slot) if name == "exports" => self.store.get(slot).clone(),
            _ => Value::library(name),
        }
    }

    pub fn global(&mut self, name: &str, span: &Span) -> Value {
        match self.language() {
            SourceLanguage::JavaScript => self.javascript_global(name, span),
            SourceLanguage::Python => self.python_global(name, span),
            SourceLanguage::PowerShell => self.powershell_global(name, span),
            SourceLanguage::Jq if name == "$ENV" => Value::library("process.env"),
            SourceLanguage::Jq | SourceLanguage::Shell => Value::Unknown,
        }
    }

    pub fn library_member(&mut self, parent: &str, name: &str, span: &Span) -> Value {
        if parent.len() > MAX_NAME_BYTES {
            return Value::Unknown;
        }
        match self.language() {
            _ if parent == "process.env" => self.environment_variable(name, &self.place(span)),
            SourceLanguage::JavaScript => self.javascript_member(parent, name),
            SourceLanguage::Python => self.python_member(parent, name, span),
            _ => Value::library(format!("{parent}.{}", name.to_lowercase())),
        }
    }

    pub fn set_library_member(&mut self, parent: &str, name: &str, value: Value) {
        match (parent, name) {
            ("process.env" | "os.environ", _) => self.set_variable(name, value),
            ("process", "exitCode") => {
                let code = self.chosen_here(&value, &self.scope.unit.place);
                self.store.set(self.process.status, code);
            }
            ("console" | "process.stdout", _) => {
                self.process.has_replaced_streams |= self.trail.reach.is_usual()
            }
            _ if self.language() == SourceLanguage::Python => {
                self.set_python_member(parent, name, &value)
            }
            _ => {}
        }
    }

    pub fn call_library(&mut self, name: &str, arguments: &Arguments) -> Value {
        let known = match self.language() {
            SourceLanguage::JavaScript => self.call_javascript(name, arguments),
            SourceLanguage::Python => self.call_python(name, arguments),
            SourceLanguage::PowerShell => self.call_powershell(name, arguments),
            SourceLanguage::Jq | SourceLanguage::Shell => None,
        };
        known.unwrap_or_else(|| self.call_unknown(arguments))
    }

    /// The process's arguments as a list, after the words that its language puts before them.
    pub fn argument_list(&mut self, mut first: Vec<Value>) -> Value {
        if let Some(list) = &self.process.argument_list {
            return list.clone();
        }
        first.extend(self.process.arguments.iter().flatten().cloned());
        let mut list = Record::list(first);
        list.is_open |= self.process.arguments.is_none();
        list.entries.push((ARGUMENTS_MARK.into(), Value::Null));
        let list = Value::Object(self.store.add_shared(Value::Record(Rc::new(list))));
        self.process.argument_list = Some(list.clone());
        list
    }

    /// Reads stdin as the current language does when it is given no encoding.
    pub fn read_text_from_stdin(&mut self, place: &Place) -> Value {
        let in_default_encoding =
            self.language() == SourceLanguage::Python && !self.process.has_utf8_stdin;
        self.read_stdin(in_default_encoding, place)
    }

    /// The values as `print` and `console.log` show them, with spaces between.
    pub fn shown(&mut self, values: &[Value]) -> Value {
        let mut line = Value::text("");
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                line = line.joined(&Value::text(" "));
            }
            let shown = value.map(|value| match value {
                // An object is shown with the language's own quotes, which are not JSON's.
                Value::Object(_) => self.to_json(value).map_text(|json| json.replace('"', "'")),
                Value::Null => Value::text(HOLE.to_string()),
                other => other.clone(),
            });
            line = line.joined(&shown);
        }
        line
    }

    /// Prints through a stream that the script may have put something else in the place of.
    pub fn print_from_code(&mut self, sink: Sink, text: &Value, place: &Place) {
        if self.process.has_replaced_streams {
            self.print_unknown(text, place);
        } else {
            self.print(sink, text, place);
        }
    }
}
