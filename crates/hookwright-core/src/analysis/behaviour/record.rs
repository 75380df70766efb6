//! Makes, reads and changes objects and lists.

use std::rc::Rc;

use hookwright_syntax::code::Name;

use super::flow::Truth;
use super::place::SourceLanguage;
use super::reader::Reader;
use super::text::is_hole;
use super::value::{Record, RecordKind, Slot, Value};

/// A larger object or list is data, of which the rest is not kept.
const MAX_ENTRIES: usize = 200;
/// An object that may be in more states than this keeps only what all have in common.
const MAX_STATES: usize = 16;

impl Record {
    pub fn list(mut items: Vec<Value>) -> Self {
        let is_open = items.len() > MAX_ENTRIES;
        items.truncate(MAX_ENTRIES);
        Self {
            kind: RecordKind::List,
            items,
            is_open,
            ..Self::default()
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries
            .iter()
            .find(|(name, _)| &**name == key)
            .map(|(_, value)| value)
    }

    pub fn set(&mut self, key: Name, value: Value) {
        let is_full = self.entries.len() == MAX_ENTRIES;
        match self.entries.iter_mut().find(|(name, _)| *name == key) {
            Some(entry) => entry.1 = value,
            None if is_full => self.is_open = true,
            None => self.entries.push((key, value)),
        }
    }

    /// One record for an object that is any of these.
    pub fn merged(states: &[Rc<Record>]) -> Self {
        let mut merged = Self {
            is_open: true,
            ..states
                .first()
                .map(|first| (**first).clone())
                .unwrap_or_default()
        };
        merged.items.clear();
        merged.entries.retain_mut(|(key, value)| {
            let values: Option<Vec<_>> =
                states.iter().map(|state| state.get(key).cloned()).collect();
            values
                .map(|values| *value = Value::any_of(values))
                .is_some()
        });
        merged
    }
}

impl Reader<'_> {
    pub fn new_object(&mut self, record: Record) -> Value {
        Value::Object(self.store.add(Value::Record(Rc::new(record))))
    }

    pub fn new_list(&mut self, items: Vec<Value>) -> Value {
        self.new_object(Record::list(items))
    }

    /// An object with these entries, and others that are unknown.
    pub fn new_open_object(&mut self, entries: &[(&str, Value)]) -> Value {
        let entries = entries
            .iter()
            .map(|(key, value)| (Name::from(*key), value.clone()))
            .collect();
        self.new_object(Record {
            entries,
            is_open: true,
            ..Record::default()
        })
    }

    /// Each state that an object may be in.
    pub fn states(&self, slot: Slot) -> Vec<Rc<Record>> {
        let state = |value: &Value| match value {
            Value::Record(record) => record.clone(),
            _ => Rc::new(Record {
                is_open: true,
                ..Record::default()
            }),
        };
        self.store
            .get(slot)
            .alternatives()
            .iter()
            .map(state)
            .collect()
    }

    /// The one state of the one object that a value is.
    pub fn record(&self, value: &Value) -> Option<Rc<Record>> {
        let Value::Object(slot) = value.usual() else {
            return None;
        };
        match self.store.get(*slot) {
            Value::Record(record) => Some(record.clone()),
            _ => None,
        }
    }

    /// All items of a list, if they are known.
    pub fn items(&self, value: &Value) -> Option<Vec<Value>> {
        let record = self.record(value)?;
        (record.kind == RecordKind::List && !record.is_open).then(|| record.items.clone())
    }

    /// What an option of a call is set to, in its object of options.
    pub fn option(&self, options: &Value, key: &str) -> Value {
        options.map(|options| match options {
            Value::Object(slot) => self.entry(*slot, key),
            Value::Null | Value::Text(..) | Value::Function(_) => Value::Null,
            _ => Value::Unknown,
        })
    }

    pub fn entry(&self, slot: Slot, key: &str) -> Value {
        Value::any_of(
            self.states(slot)
                .iter()
                .map(|record| match record.get(key) {
                    Some(value) => value.clone(),
                    None if record.is_open || record.kind != RecordKind::Object => Value::Unknown,
                    None => Value::Null,
                }),
        )
    }

    /// Makes a change to each state of an object.
    pub fn change(&mut self, object: &Value, change: impl Fn(&mut Record)) {
        for alternative in object.alternatives() {
            let Value::Object(slot) = alternative else {
                continue;
            };
            let mut states = self.states(*slot);
            if states.len() > MAX_STATES {
                states = vec![Rc::new(Record::merged(&states))];
            }
            self.spend(states.iter().map(|state| state.entries.len() / 16).sum());
            let changed = states.into_iter().map(|mut state| {
                change(Rc::make_mut(&mut state));
                Value::Record(state)
            });
            self.store.set(*slot, Value::any_of(changed));
        }
    }

    /// Allows for changes that were not followed.
    pub fn mark_open(&mut self, object: &Value) {
        if self.record(object).is_none_or(|record| !record.is_open) {
            self.change(object, |record| record.is_open = true);
        }
    }

    /// Copies the entries of `source` into `target`.
    pub fn copy_entries(&mut self, target: &Value, source: &Value) {
        let mut ways = Vec::new();
        for alternative in source.alternatives() {
            match alternative {
                Value::Object(slot) => ways.extend(self.states(*slot)),
                Value::Null | Value::Bool(_) => ways.push(Rc::default()),
                _ => ways.push(Rc::new(Record {
                    is_open: true,
                    ..Record::default()
                })),
            }
        }
        if ways.len() > MAX_STATES {
            ways = vec![Rc::new(Record::merged(&ways))];
        }
        for alternative in target.alternatives() {
            let Value::Object(slot) = alternative else {
                continue;
            };
            let mut states = Vec::new();
            for state in self.states(*slot).iter().take(MAX_STATES) {
                for way in &ways {
                    let mut state = (**state).clone();
                    state.is_open |= way.is_open;
                    for (key, value) in &way.entries {
                        state.set(key.clone(), value.clone());
                    }
                    self.spend(1 + state.entries.len() / 4);
                    states.push(Value::Record(Rc::new(state)));
                }
            }
            self.store.set(*slot, Value::any_of(states));
        }
    }

    /// Whether a condition with this value holds, in the language that is being read.
    pub fn truth(&self, value: &Value) -> Truth {
        Truth::of(value, |value| self.holds(value))
    }

    pub fn holds(&self, value: &Value) -> Option<bool> {
        let language = self.language();
        match value {
            Value::Null => Some(false),
            Value::Bool(holds) => Some(*holds),
            Value::Number(..) | Value::Text(..) if language == SourceLanguage::Jq => Some(true),
            Value::Number(number, _) => Some(*number != 0),
            Value::Text(text, _) if text.is_empty() => Some(false),
            Value::Text(text, _) => (!text.chars().all(is_hole)).then_some(true),
            Value::Stdin | Value::Function(_) | Value::Module(_) | Value::Pattern(..) => Some(true),
            Value::Field(path) if path.is_empty() => Some(true),
            Value::Object(_)
                if matches!(language, SourceLanguage::JavaScript | SourceLanguage::Jq) =>
            {
                Some(true)
            }
            Value::Object(_) => {
                let record = self.record(value)?;
                let has_content = !(record.entries.is_empty() && record.items.is_empty())
                    || record.kind == RecordKind::Instance;
                (has_content || !record.is_open).then_some(has_content)
            }
            _ => None,
        }
    }
}
