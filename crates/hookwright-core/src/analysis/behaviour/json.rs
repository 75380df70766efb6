//! Turns values into JSON text with holes, and such text into values.

use std::rc::Rc;

use hookwright_protocol::keys::answer::{CONTINUE, DECISION, PERMISSION_DECISION};
use serde_json::Value as Json;

use super::place::{Place, SourceLanguage};
use super::reader::Reader;
use super::text::{HOLE, is_hole};
use super::value::{Record, RecordKind, Slot, Value};

/// How many different texts are kept for one value.
const MAX_TEXTS: usize = 24;
/// No host looks deeper into an answer.
const MAX_DEPTH: usize = 4;
/// More of a string says nothing new about an answer.
const MAX_STRING_BYTES: usize = 400;

/// Puts quotes around each hole that stands for a whole value, so that the text can be parsed.
pub fn quote_holes(text: &str) -> String {
    let mut quoted = String::new();
    let (mut is_in_string, mut is_escaped) = (false, false);
    for character in text.chars() {
        match character {
            _ if is_hole(character) && !is_in_string => quoted.extend(['"', HOLE, '"']),
            _ if is_hole(character) && is_escaped => quoted.extend(['\\', HOLE]),
            _ if is_hole(character) => quoted.push(HOLE),
            _ => quoted.push(character),
        }
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    quoted
}

fn unknown() -> Json {
    HOLE.to_string().into()
}

#[allow(
    clippy::wrong_self_convention,
    reason = "`to_json` converts its argument, not the reader"
)]
impl Reader<'_> {
    /// Each JSON text that a value may give. An object that may hold more has a hole as a key.
    pub fn to_json(&mut self, value: &Value) -> Value {
        value.map(|value| match value {
            Value::Field(path) if path.is_empty() => Value::Stdin,
            Value::Field(_) => value.clone(),
            Value::Object(slot) => {
                let mut texts = Vec::new();
                for state in self.printed_states(*slot) {
                    let forms = self.json_of_record(&state, 0);
                    texts.extend(
                        forms
                            .iter()
                            .map(|json| Value::Text(json.to_string().into(), state.place.clone())),
                    );
                }
                Value::any_of(texts.into_iter().take(MAX_TEXTS))
            }
            Value::Text(text, _) => Value::text(Json::from(&**text).to_string()),
            other => Value::derived_from([other]),
        })
    }

    /// An object's states, in which the decisions that the hook has looked at are unknown.
    fn printed_states(&self, slot: Slot) -> Vec<Rc<Record>> {
        let mut states = self.states(slot);
        for key in [DECISION, PERMISSION_DECISION, CONTINUE] {
            if !self.tested_entries.contains(&(slot, key.into())) {
                continue;
            }
            for state in states.iter_mut().filter(|state| state.get(key).is_some()) {
                Rc::make_mut(state).set(key.into(), Value::Unknown);
            }
        }
        states
    }

    /// `None` is a value that JavaScript leaves out.
    fn json_forms(&mut self, value: &Value, depth: usize) -> Vec<Option<Json>> {
        self.spend(1);
        let mut forms = Vec::new();
        for alternative in value.alternatives().iter().take(MAX_TEXTS) {
            match alternative {
                Value::Null if self.language() == SourceLanguage::JavaScript => forms.push(None),
                // A `None` among other values has mostly been ruled out by a test.
                Value::Null
                    if value.alternatives().len() > 1 || matches!(value, Value::ByDefault(_)) => {}
                Value::Null => forms.push(Some(Json::Null)),
                Value::Bool(holds) => forms.push(Some((*holds).into())),
                Value::Number(number, _) => forms.push(Some((*number).into())),
                Value::Text(text, _) => forms.push(Some(
                    text[..text.floor_char_boundary(MAX_STRING_BYTES)].into(),
                )),
                Value::Object(slot) if depth < MAX_DEPTH && self.steps_left > 0 => {
                    for state in self.printed_states(*slot).iter().take(MAX_TEXTS) {
                        forms.extend(self.json_of_record(state, depth + 1).into_iter().map(Some));
                    }
                }
                _ => forms.push(Some(unknown())),
            }
        }
        forms.truncate(MAX_TEXTS);
        if forms.is_empty() {
            forms.push(Some(unknown()));
        }
        forms
    }

    /// Fields that have alternatives mostly change together, so with more than one such field none is taken as known.
    fn json_of_record(&mut self, record: &Record, depth: usize) -> Vec<Json> {
        match record.kind {
            RecordKind::List => return vec![Json::Array(Vec::new())],
            RecordKind::Class | RecordKind::Instance => return vec![unknown()],
            RecordKind::Object => {}
        }
        let mut fields: Vec<_> = record
            .entries
            .iter()
            .map(|(key, value)| (key, self.json_forms(value, depth)))
            .collect();
        let is_prose = |form: &Option<Json>| {
            form.as_ref()
                .and_then(Json::as_str)
                .is_some_and(|text| text.contains([' ', HOLE]))
        };
        for (_, forms) in &mut fields {
            if forms.len() > 1 && forms.iter().any(is_prose) {
                *forms = vec![Some(unknown())];
            }
        }
        let has_one_choice = fields.iter().filter(|(_, forms)| forms.len() > 1).count() == 1;
        let mut objects = vec![serde_json::Map::new()];
        for (key, mut forms) in fields {
            if forms.len() > 1 && !has_one_choice {
                forms = vec![Some(unknown())];
            }
            let with = |object: &serde_json::Map<_, _>, form: &Option<Json>| {
                let mut object = object.clone();
                object.extend(form.clone().map(|form| (key.to_string(), form)));
                object
            };
            objects = objects
                .iter()
                .flat_map(|object| forms.iter().map(|form| with(object, form)))
                .collect();
            self.spend(objects.len());
        }
        if record.is_open {
            for object in &mut objects {
                object.insert(HOLE.into(), unknown());
            }
        }
        objects.into_iter().map(Json::Object).collect()
    }

    pub fn parse_json(&mut self, text: &Value) -> Value {
        text.map(|text| match text {
            Value::Stdin => Value::Field("".into()),
            Value::Field(_) => text.clone(),
            Value::Text(written, place) => match serde_json::from_str(&quote_holes(written)) {
                Ok(json @ Json::Object(_)) => self.value_of_json(&json, place),
                _ => Value::derived_from([text]),
            },
            other => Value::derived_from([other]),
        })
    }

    fn value_of_json(&mut self, json: &Json, place: &Option<Place>) -> Value {
        self.spend(1);
        match json {
            Json::Null => Value::Null,
            Json::Bool(holds) => Value::Bool(*holds),
            Json::String(text) if text.starts_with(HOLE) && text.chars().count() == 1 => {
                Value::Unknown
            }
            Json::String(text) => Value::Text(text.as_str().into(), place.clone()),
            Json::Object(fields) => {
                let mut record = Record {
                    place: place.clone(),
                    ..Record::default()
                };
                for (key, field) in fields {
                    if key.contains(HOLE) {
                        record.is_open = true;
                    } else {
                        record.set(key.as_str().into(), self.value_of_json(field, place));
                    }
                }
                self.new_object(record)
            }
            Json::Number(_) | Json::Array(_) => Value::Unknown,
        }
    }
}
