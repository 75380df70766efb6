//! Expands words, and holds a shell's variables.

use std::rc::Rc;

use hookwright_protocol::Os;
use hookwright_syntax::shell::{Expansion, Quoting, Word, WordPart, WordPartKind};

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::Truth;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{is_hole, normalise_path, parent_path};
use crate::analysis::behaviour::value::Value;

/// A script with more is a table of data.
const MAX_VARIABLES: usize = 2_000;
/// Further words of a command are unknown.
const MAX_WORDS: usize = 200;

/// Whether a value is not empty.
pub(super) fn has_text(value: &Value) -> Option<bool> {
    match value {
        Value::Null => Some(false),
        Value::Number(..) | Value::Stdin => Some(true),
        Value::Text(text, _) if text.is_empty() => Some(false),
        Value::Text(text, _) => (!text.chars().all(is_hole)).then_some(true),
        _ => None,
    }
}

impl Reader<'_> {
    pub fn set_variable(&mut self, name: &str, value: Value) {
        let slot = match self.process.variables.get(name).copied() {
            _ if self.has_left => return,
            Some(slot) if slot >= self.process.first_own_slot => slot,
            None if self.process.variables.len() > MAX_VARIABLES => return,
            inherited => {
                let is_environment = name.starts_with(|c: char| c.is_uppercase())
                    && self.context.target.variable(name).is_some()
                    || name == "PATH";
                let unset = if is_environment {
                    Value::Unknown
                } else {
                    Value::Null
                };
                let before = inherited.map_or(unset, |slot| self.store.get(slot).clone());
                let slot = self.store.add_shared(before);
                self.spend(self.process.variables.len() / 64);
                Rc::make_mut(&mut self.process.variables).insert(name.into(), slot);
                slot
            }
        };
        self.store.set(slot, value);
    }

    /// The arguments that words become.
    pub fn words(&mut self, words: &[Word]) -> Vec<Value> {
        let mut values = Vec::new();
        for word in words {
            if values.len() > MAX_WORDS {
                values.truncate(MAX_WORDS);
                values.push(Value::AnyWords);
                break;
            }
            let (name, quoting) = match &*word.parts {
                [
                    WordPart {
                        kind: WordPartKind::Variable(name, _),
                        quoting,
                        ..
                    },
                ] => (name.as_str(), *quoting),
                _ => ("", Quoting::Single),
            };
            let value = self.word(word);
            match value.known_text() {
                _ if name == "@" => values.extend(
                    self.process
                        .arguments
                        .clone()
                        .unwrap_or(vec![Value::AnyWords]),
                ),
                _ if name.ends_with("[]") => values.push(Value::AnyWords),
                Some(text) if quoting == Quoting::Bare && !text.contains('/') => {
                    values.extend(text.split_whitespace().take(16).map(Value::text));
                }
                _ => values.push(value),
            }
        }
        self.spend(values.len());
        values
    }

    pub fn word(&mut self, word: &Word) -> Value {
        let mut value = Value::text("");
        for part in word.parts.iter() {
            if self.steps_left == 0 {
                return Value::Unknown;
            }
            value = value.joined(&self.word_part(part));
            self.spend(1);
            self.spend_on_text(&value);
        }
        value.placed_at(&self.place(&word.span))
    }

    fn word_part(&mut self, part: &WordPart) -> Value {
        match &part.kind {
            WordPartKind::Text(text) => Value::Text(text.clone(), Some(self.place(&part.span))),
            WordPartKind::Escape(text)
                if part.quoting == Quoting::Double
                    && !matches!(&**text, "" | "\"" | "\\" | "$" | "`") =>
            {
                Value::text(format!("\\{text}"))
            }
            WordPartKind::Escape(text) => Value::text(text.clone()),
            WordPartKind::Home => self.home_folder(),
            WordPartKind::Variable(name, expansion) => self.expand(name, expansion, part),
            WordPartKind::CommandSubstitution(statement) => {
                let output = self.capture(|reader| {
                    reader.subshell(|reader| {
                        reader.process.shell.exits_on_error = false;
                        reader.statement(statement);
                    });
                });
                output.map(|output| match output {
                    Value::Text(text, place) => {
                        Value::Text(text.trim_end_matches('\n').into(), place.clone())
                    }
                    other => other.clone(),
                })
            }
            WordPartKind::Unknown => Value::Unknown,
        }
    }

    fn expand(&mut self, name: &str, expansion: &Expansion, part: &WordPart) -> Value {
        let value = self.variable(name, part, matches!(expansion, Expansion::Plain));
        let as_text = |value: &Value| {
            value.map(|value| {
                if matches!(value, Value::Null) {
                    Value::text("")
                } else {
                    value.clone()
                }
            })
        };
        match expansion {
            Expansion::Plain => as_text(&value),
            Expansion::Dirname => value.map_text(parent_path),
            Expansion::Other => Value::derived_from([&value]),
            Expansion::Default(default) => {
                let result =
                    self.branch(Truth::of(&value, has_text), |reader, is_set| match is_set {
                        true => Value::any_of(
                            value
                                .alternatives()
                                .iter()
                                .filter(|value| has_text(value) != Some(false))
                                .cloned(),
                        ),
                        false => reader.word(default),
                    });
                if self
                    .place(&part.span)
                    .text()
                    .starts_with(&format!("${{{name}:="))
                {
                    self.set_variable(name, result.clone());
                }
                result
            }
        }
    }

    /// Null if it is not set. `is_required` if `set -u` then ends the script.
    fn variable(&mut self, name: &str, part: &WordPart, is_required: bool) -> Value {
        let place = self.place(&part.span);
        let script = || {
            self.process
                .shell
                .text
                .file()
                .map_or(Value::Unknown, |path| {
                    Value::text(normalise_path(&path.to_string_lossy()))
                })
        };
        let is_refused = is_required && self.process.shell.refuses_unset;
        let value = match (name, name.parse::<usize>()) {
            ("0", _) => self.process.script.as_ref().map_or(Value::Unknown, |path| {
                Value::text(normalise_path(&path.to_string_lossy()))
            }),
            ("BASH_SOURCE", _) => script(),
            ("?", _) => self.status(),
            ("#", _) => self
                .process
                .arguments
                .as_ref()
                .map_or(Value::Unknown, |all| Value::number(all.len() as i64)),
            ("@" | "*", _) => match self.process.arguments.as_deref() {
                Some([first, rest @ ..]) => rest.iter().fold(first.clone(), |all, next| {
                    all.joined(&Value::text(" ")).joined(next)
                }),
                Some([]) => Value::text(""),
                None => Value::Unknown,
            },
            (_, Ok(number)) => {
                let Some(arguments) = &self.process.arguments else {
                    return Value::Unknown;
                };
                let argument = arguments.get(number.saturating_sub(1)).cloned();
                let has_default = !is_required && !place.text().ends_with(":-}");
                if argument.is_none() && !self.process.shell.is_in_function && !has_default {
                    self.note(FactKind::ReadsMissingArgument, place);
                }
                return argument.unwrap_or(Value::Null);
            }
            ("OSTYPE", _) => Value::text(match self.os() {
                Os::Windows => "msys",
                Os::Macos => "darwin24",
                Os::Linux => "linux-gnu",
            }),
            _ if name.ends_with("[]") => {
                self.note_empty_array(name, is_refused, part);
                Value::Unknown
            }
            _ if !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                || name.starts_with("user_config") =>
            {
                Value::Unknown
            }
            _ if self.process.shell.has_unknown_definitions
                && !self.process.variables.contains_key(name) =>
            {
                match self.environment_variable(name, &place) {
                    Value::ByDefault(_) => Value::Unknown,
                    value => value,
                }
            }
            _ => self.environment_variable(name, &place),
        };
        if is_refused && matches!(value.usual(), Value::Null) && !place.text().contains(['?', '['])
        {
            self.note(FactKind::ExpandsUnset(name.into()), place);
        }
        value
    }

    /// An array is held as whether it is empty.
    fn note_empty_array(&mut self, name: &str, is_refused: bool, part: &WordPart) {
        let Some(slot) = self.process.variables.get(name) else {
            return;
        };
        let may_be_empty = self
            .store
            .get(*slot)
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Bool(true)));
        let name = name.trim_end_matches("[]");
        let place = self.place(&part.span);
        let is_counted = place.whole_text().contains(&format!("${{#{name}["));
        if may_be_empty && is_refused && !is_counted && place.text().contains(['@', '*']) {
            self.note(FactKind::ExpandsEmptyArray(name.into()), place);
        }
    }
}
