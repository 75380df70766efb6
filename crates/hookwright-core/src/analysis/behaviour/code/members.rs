//! Reads and assigns the members of values.

use hookwright_syntax::document::Span;

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::input::field_path;
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{HOLE, has_holes, last_name, parent_path};
use crate::analysis::behaviour::value::{Record, RecordKind, Slot, Value};

/// Marks the list of a process's arguments.
pub(in crate::analysis::behaviour) const ARGUMENTS_MARK: &str = "is the arguments";

impl Reader<'_> {
    pub fn member(&mut self, object: &Value, key: &Value, span: &Span) -> Value {
        object.map_pairs(key, |object, key| match (object, key) {
            (_, Value::Text(name, _)) if !has_holes(name) => self.named_member(object, name, span),
            (Value::Object(slot), Value::Number(index, _)) => self.item(*slot, *index, span),
            (Value::Object(slot), Value::Null) => self.entry(*slot, "undefined"),
            (Value::Object(slot), _) => self.any_entry(*slot, key),
            _ => Value::derived_from([object, key]),
        })
    }

    /// Notes a look at an entry of one of several objects. Which of them is then printed is not followed.
    pub fn note_tested_entry(&mut self, object: &Value, key: &Value) {
        let Some(key) = key.known_text() else { return };
        let are_several = object.alternatives().len() > 1;
        for alternative in object.alternatives() {
            if let Value::Object(slot) = alternative
                && (are_several || self.store.get(*slot).alternatives().len() > 1)
            {
                self.tested_entries.insert((*slot, key.into()));
            }
        }
    }

    pub fn named_member(&mut self, object: &Value, name: &str, span: &Span) -> Value {
        let is_python = self.language() == SourceLanguage::Python;
        match object {
            Value::Object(_) if name.eq_ignore_ascii_case("length") || name == "Count" => {
                self.length(object)
            }
            Value::Object(slot) => match self.entry(*slot, name) {
                // A module that has no default export is imported whole.
                Value::Null if name == "default" => object.clone(),
                value => value,
            },
            Value::Field(_) if matches!(name, "length" | "PSObject" | "constructor") => {
                Value::FromInput
            }
            Value::Field(path) => self.field(path, name, self.place(span)),
            Value::Module(scope) => match scope.own(name) {
                Some(slot) => self.read_slot(slot, span),
                None => Value::Unknown,
            },
            Value::Library(parent) => self.library_member(parent, name, span),
            Value::Function(_) if name == "default" => object.clone(),
            Value::Null => Value::Null,
            Value::Text(..) if is_python => self.path_property(object, name),
            Value::Text(..) if name == "href" => object.clone(),
            Value::Text(url, _) if name == "pathname" => {
                let rest = self.scope.unit.text.get(span.end..).unwrap_or_default();
                if url.starts_with("file://") && !rest.starts_with('.') {
                    self.note(
                        FactKind::TakesUrlForPath { is_compared: false },
                        self.place(span),
                    );
                }
                object.map_text(|url| url.trim_start_matches("file://").into())
            }
            other => Value::derived_from([other]),
        }
    }

    /// Python's paths, and the members of its enumerations, are held as text.
    fn path_property(&mut self, path: &Value, name: &str) -> Value {
        const MAX_PARENTS: usize = 6;
        match name {
            "value" => path.clone(),
            "parent" => path.map_text(parent_path),
            "name" if path.spelt().contains('/') => path.map_text(last_name),
            "parents" => {
                let parents = std::iter::successors(Some(path.clone()), |path| {
                    Some(path.map_text(parent_path))
                });
                let parents = Record::list(parents.skip(1).take(MAX_PARENTS).collect());
                self.new_object(Record {
                    is_open: true,
                    ..parents
                })
            }
            _ => Value::derived_from([path]),
        }
    }

    pub fn length(&self, value: &Value) -> Value {
        match self.items(value) {
            Some(items) => Value::number(items.len() as i64),
            None => Value::derived_from([value]),
        }
    }

    fn item(&mut self, slot: Slot, index: i64, span: &Span) -> Value {
        let mut values = Vec::new();
        for record in self.states(slot) {
            let item = usize::try_from(index)
                .ok()
                .and_then(|index| record.items.get(index));
            values.push(match item {
                Some(item) => item.clone(),
                None if record.is_open || record.kind != RecordKind::List || index < 0 => {
                    Value::Unknown
                }
                None => {
                    if record.get(ARGUMENTS_MARK).is_some() {
                        self.note(FactKind::ReadsMissingArgument, self.place(span));
                    }
                    Value::Null
                }
            });
        }
        Value::any_of(values)
    }

    /// The items of a list from `start` on.
    pub fn slice(&mut self, list: &Value, start: i64) -> Value {
        match (self.record(list), usize::try_from(start)) {
            (Some(record), Ok(start)) if record.kind == RecordKind::List => {
                let items = record.items.get(start..).unwrap_or_default().to_vec();
                self.new_object(Record {
                    items,
                    ..(*record).clone()
                })
            }
            _ => Value::derived_from([list]),
        }
    }

    /// An entry whose key is unknown. Only functions are followed, since one of them is about to be called.
    fn any_entry(&self, slot: Slot, key: &Value) -> Value {
        let states = self.states(slot);
        let entries = states.iter().flat_map(|record| &record.entries);
        let functions = entries
            .map(|(_, value)| value)
            .filter(|value| matches!(value, Value::Function(_)));
        Value::any_of(functions.cloned().chain([Value::derived_from([key])]))
    }

    pub fn set_member(&mut self, object: &Value, key: &Value, value: Value) {
        match (object.usual(), key.known_text()) {
            (Value::Library(parent), name) => {
                self.set_library_member(parent, name.unwrap_or(&HOLE.to_string()), value)
            }
            (Value::Field(parent), Some(name)) => {
                self.payload.own_fields.insert(field_path(parent, name));
            }
            (Value::Module(scope), Some(name)) => {
                let slot = self.store.add(value);
                scope.variables.borrow_mut().insert(name.into(), slot);
            }
            (_, Some(name)) if matches!(&value, Value::Library(library) if &**library == "absent") =>
            {
                self.change(object, |record| {
                    record.entries.retain(|(key, _)| &**key != name)
                });
            }
            (_, Some(name)) => self.change(object, |record| record.set(name.into(), value.clone())),
            (_, None) => self.mark_open(object),
        }
    }
}
