//! The methods of texts, lists, dictionaries and promises, whose names the languages mostly share.

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::flow::Condition;
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{HOLE, has_holes};
use crate::analysis::behaviour::value::{RecordKind, Value};

impl Reader<'_> {
    pub fn standard_method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Value {
        let first = arguments.at(0);
        match (object, name) {
            (_, "then") => {
                let value = self.call(first, None, &arguments.with(vec![object.clone()]));
                self.call_later(
                    arguments.at(1),
                    Value::Unknown,
                    Condition::Error,
                    &arguments.place,
                );
                return value;
            }
            (_, "catch") => {
                self.call_later(first, Value::Unknown, Condition::Error, &arguments.place);
                return object.clone();
            }
            (_, "finally") => {
                self.call(first, None, &arguments.with(Vec::new()));
                return object.clone();
            }
            (Value::Function(_) | Value::Library(_), "bind") if arguments.values.len() <= 1 => {
                return object.clone();
            }
            (Value::Function(_), "call") => {
                let rest = arguments.values.get(1..).unwrap_or_default().to_vec();
                return self.call(object, Some(first), &arguments.with(rest));
            }
            (Value::Null, _) => return Value::Null,
            _ => {}
        }
        let is_python = self.language() == SourceLanguage::Python;
        let known = match object {
            Value::Object(_) => self.collection_method(object, name, arguments),
            Value::Field(_) if is_python && name == "setdefault" => {
                self.set_member(object, first, Value::Unknown);
                None
            }
            Value::Field(path) if is_python && matches!(name, "get" | "pop") => {
                Some(self.field_or_default(path, arguments))
            }
            _ => self.text_method(object, name, arguments),
        };
        let known = known.or_else(|| {
            if is_python {
                self.python_file_method(object, name, arguments)
            } else {
                None
            }
        });
        known.unwrap_or_else(|| {
            let item = self.any_item(object);
            let condition = match name {
                "on" if first.known_text() == Some("error") => Condition::Error,
                // A parser of arguments runs one of the functions that it is given.
                "set_defaults" | "action" | "command" | "add_command" | "register" => {
                    Condition::Guess
                }
                _ => Condition::on(&item),
            };
            for callback in arguments
                .all()
                .filter(|argument| matches!(argument, Value::Function(_)))
            {
                self.call_later(callback, item.clone(), condition, &arguments.place);
            }
            Value::derived_from(arguments.all().chain([object]))
        })
    }

    fn field_or_default(&mut self, parent: &str, arguments: &Arguments) -> Value {
        arguments.at(0).map(|key| {
            let Some(name) = key.known_text() else {
                return Value::FromInput;
            };
            match self.field(
                parent,
                name,
                key.place().unwrap_or(&arguments.place).clone(),
            ) {
                Value::Null => arguments.at(1).clone(),
                field => field,
            }
        })
    }

    fn collection_method(
        &mut self,
        object: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let Value::Object(slot) = object else {
            return None;
        };
        let (first, second) = (arguments.at(0), arguments.at(1));
        let holds_stdin = |reader: &Self| {
            reader
                .states(*slot)
                .iter()
                .flat_map(|list| &list.items)
                .any(|item| matches!(item, Value::Stdin))
        };
        let is_dictionary = self
            .states(*slot)
            .iter()
            .all(|state| state.kind == RecordKind::Object);
        Some(match name {
            "get" if is_dictionary => {
                let found = self.member(object, first, &(0..0));
                found.map(|found| {
                    if matches!(found, Value::Null) {
                        second.clone()
                    } else {
                        found.clone()
                    }
                })
            }
            "update" => {
                self.copy_entries(object, first);
                for (key, value) in &arguments.named {
                    self.set_member(object, &Value::text(key.clone()), value.clone());
                }
                Value::Null
            }
            "setdefault" => {
                let found = self.member(object, first, &(0..0));
                let value = found.map(|found| {
                    if matches!(found, Value::Null) {
                        second.clone()
                    } else {
                        found.clone()
                    }
                });
                self.set_member(object, first, value.clone());
                value
            }
            "pop" if is_dictionary && first.known_text().is_some() => {
                let found = self.member(object, first, &(0..0));
                self.set_member(object, first, Value::library("absent"));
                Value::derived_from([&found])
            }
            "copy" => {
                let copy = self.new_object(Default::default());
                self.copy_entries(&copy, object);
                copy
            }
            "push" | "append" if self.calls.loops == 0 || matches!(first, Value::Stdin) => {
                self.change(object, |list| {
                    if list.items.len() < 16 && (!list.is_open || matches!(first, Value::Stdin)) {
                        list.items.push(first.clone());
                    }
                    list.is_open |= arguments.values.len() > 1 || list.items.len() == 16;
                });
                Value::Null
            }
            "join" if holds_stdin(self) => Value::Stdin,
            "join" => self.join_items(object, first),
            "slice" if matches!(second, Value::Null) => match first {
                Value::Number(start, _) => self.slice(object, *start),
                _ => Value::Unknown,
            },
            "splice" | "insert" => return self.splice(object, name, arguments),
            "shift" if self.calls.loops == 0 && self.items(object).is_some() => {
                let first = self.items(object)?.first().cloned().unwrap_or(Value::Null);
                self.change(object, |list| {
                    drop(list.items.drain(..list.items.len().min(1)))
                });
                first
            }
            "includes" | "has" | "contains" | "containskey" => {
                self.contains(object, first, &arguments.place)
            }
            "filter" if matches!(first, Value::Library(name) if &**name == "Boolean") => {
                let items = self.items(object)?;
                let kept = items
                    .into_iter()
                    .filter(|item| self.holds(item.usual()) != Some(false))
                    .collect();
                self.new_list(kept)
            }
            "find" if matches!(first, Value::Function(_)) => self.find_item(object, arguments)?,
            "forEach" | "map" | "filter" | "some" | "every" | "flatMap" | "reduce" | "keys"
            | "values" | "items" | "entries" | "indexOf" | "index" | "concat" => return None,
            _ => {
                self.change(object, |record| {
                    record.is_open = true;
                    if matches!(
                        name,
                        "shift" | "unshift" | "pop" | "remove" | "sort" | "reverse"
                    ) {
                        record.items.clear();
                    }
                });
                return None;
            }
        })
    }

    /// Puts items into a list. Unless the place is known, the list becomes unknown.
    fn splice(&mut self, list: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let known = match (&arguments.values[..], self.calls.loops) {
            ([Value::Number(start, _), item], 0) if name == "insert" => {
                Some((*start, std::slice::from_ref(item)))
            }
            ([Value::Number(start, _), Value::Number(0, _), items @ ..], 0) => {
                Some((*start, items))
            }
            _ => None,
        };
        self.change(list, |list| {
            let known =
                known.and_then(|(start, items)| Some((usize::try_from(start).ok()?, items)));
            match known.filter(|(start, items)| {
                *start <= list.items.len() && list.items.len() + items.len() < 32
            }) {
                Some((start, items)) => {
                    drop(list.items.splice(start..start, items.iter().cloned()))
                }
                None => (list.items, list.is_open) = (Vec::new(), true),
            }
        });
        None
    }

    /// The first item of a short list for which a function holds, or each for which it may.
    fn find_item(&mut self, list: &Value, arguments: &Arguments) -> Option<Value> {
        let mut found = Vec::new();
        for item in self.items(list).filter(|items| items.len() <= 8)? {
            let answer = self.call(arguments.at(0), None, &arguments.with(vec![item.clone()]));
            match self.holds(answer.usual()) {
                Some(true) => return Some(Value::any_of(found.into_iter().chain([item]))),
                Some(false) => {}
                None => found.push(item),
            }
        }
        Some(Value::any_of(found.into_iter().chain([Value::Null])))
    }

    pub fn join_items(&mut self, list: &Value, separator: &Value) -> Value {
        let Value::Object(slot) = list else {
            return Value::derived_from([list]);
        };
        let Some(items) = self.items(list) else {
            // All that is known of a list that grows is how it starts.
            let states = self.states(*slot);
            let starts = states
                .iter()
                .map(|list| list.items.first().cloned().unwrap_or(Value::Unknown));
            return Value::any_of(starts).joined(&Value::text(HOLE.to_string()));
        };
        self.spend(items.len());
        let joined = items
            .into_iter()
            .reduce(|text, item| text.joined(separator).joined(&item));
        joined.unwrap_or(Value::text(""))
    }

    fn text_method(&mut self, text: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let is_input = matches!(text, Value::Stdin | Value::Field(_));
        let test = |holds: fn(&str, &str) -> bool| match (text.known_text(), first.known_text()) {
            (Some(text), Some(part)) => Value::Bool(holds(text, part)),
            _ => Value::derived_from([text, first]),
        };
        Some(match &*name.to_lowercase() {
            "tostring" | "decode" | "encode" | "copy" => text.clone(),
            "trim" | "strip" | "trimend" | "rstrip" | "trimstart" | "lstrip" | "tolowercase"
            | "lower" | "tolower"
                if is_input =>
            {
                text.clone()
            }
            "replace" | "slice" | "substring" if matches!(text, Value::Stdin) => Value::Stdin,
            "trim" | "strip" | "trimend" | "rstrip" if matches!(first, Value::Null) => {
                text.map_text(|text| text.trim().into())
            }
            "tolowercase" | "lower" | "tolower" => text.map_text(str::to_lowercase),
            "touppercase" | "upper" | "toupper" => text.map_text(str::to_uppercase),
            "includes" | "contains" => self.contains(text, first, &arguments.place),
            "startswith" | "endswith" | "match" => {
                self.note_path_test(text, first, &arguments.place);
                match &*name.to_lowercase() {
                    "startswith" => test(|text, part| text.starts_with(part)),
                    "endswith" => test(|text, part| text.ends_with(part)),
                    _ => Value::derived_from([text]),
                }
            }
            "test" | "search" if matches!(text, Value::Pattern(..)) => {
                self.note_path_test(first, text, &arguments.place);
                Value::derived_from([first])
            }
            "replace" | "replaceall" => match (first, arguments.at(1).known_text()) {
                (Value::Text(old, _), Some(new))
                    if !has_holes(old) && new.len() <= old.len() && !old.is_empty() =>
                {
                    text.map_text(|text| text.replace(&**old, new))
                }
                // Backslashes to slashes, as every path already has here.
                (Value::Pattern(old, _), Some("/")) if &**old == r"\\" => {
                    text.map_text(|text| text.replace('\\', "/"))
                }
                _ => return None,
            },
            "join"
                if matches!(text, Value::Text(..)) && self.language() == SourceLanguage::Python =>
            {
                self.join_items(first, text)
            }
            "format" => text.map_text(without_fields),
            _ => return None,
        })
    }

    /// Fills in a format with `%s` and its like.
    pub fn printf(&self, format: &Value, values: &[Value]) -> Value {
        let Value::Text(format, place) = format.usual() else {
            return Value::derived_from(values.iter().chain([format]));
        };
        let mut pieces = format.split('%');
        let mut text = Value::text(pieces.next().unwrap_or_default());
        let mut values = values.iter();
        while let Some(piece) = pieces.next() {
            let (value, rest) = match piece.find(|c: char| c.is_ascii_alphabetic()) {
                None if piece.is_empty() => (Value::text("%"), pieces.next().unwrap_or_default()),
                None => (Value::Unknown, piece),
                Some(0) if piece.starts_with('s') => (
                    values.next().cloned().unwrap_or(Value::text("")),
                    &piece[1..],
                ),
                Some(letter) => (Value::derived_from(values.next()), &piece[letter + 1..]),
            };
            text = text.joined(&value).joined(&Value::text(rest));
        }
        match place {
            Some(place) if !format.trim_start().starts_with('%') => {
                text.map(|text| Value::Text(text.spelt(), Some(place.clone())))
            }
            _ => text,
        }
    }
}

/// A format with a hole for each `{field}`.
fn without_fields(format: &str) -> String {
    let mut text = String::new();
    let mut characters = format.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '{' | '}' if characters.next_if_eq(&character).is_some() => text.push(character),
            '{' => {
                characters.find(|next| *next == '}');
                text.push(HOLE);
            }
            _ => text.push(character),
        }
    }
    text
}
