//! A host's payloads as data: each was captured from the real program, but for events that the lab cannot cause.

use hookwright_protocol::keys::payload as key;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::hosts::{Event, MatcherSubject};

type Object = Map<String, Value>;

#[derive(Deserialize)]
pub struct SamplePayloads {
    /// Fields that several events share. An event takes them in with the key `"...NAME"`.
    parts: Object,
    events: Object,
    /// For each event, the fields that it may have and its sample lacks. Those under `"*"` are for every event.
    optional: Object,
    /// For each event but those of tools, the field that matchers are compared with.
    subjects: Object,
    /// The `input` and `response` of a harmless call of each tool. The shell comes first. Where all the fields of
    /// a tool's input are known, `optional` lists those that the sample lacks.
    tools: Object,
}

impl SamplePayloads {
    pub(in crate::hosts) fn parse(text: &str) -> Self {
        serde_json::from_str(text).expect("a unit test parses every host's samples")
    }

    /// A payload with placeholders where a [`super::SessionDirs`] has its folders.
    pub fn payload(&self, event: &Event, tool: &str) -> Value {
        let mut payload = Object::new();
        self.merge_fields(&mut payload, self.parts.get("base"));
        self.merge_fields(&mut payload, self.events.get(event.name));
        payload.insert(key::EVENT.into(), event.name.into());
        let sample = |part| {
            self.tools
                .get(tool)
                .and_then(|tool| tool.get(part))
                .cloned()
                .unwrap_or(json!({}))
        };
        let now = jiff::Timestamp::now();
        for (key, value) in &mut payload {
            match key.as_str() {
                key::TOOL_NAME => *value = tool.into(),
                key::TOOL_INPUT => *value = sample("input"),
                key::TOOL_RESPONSE => *value = sample("response"),
                key::TIMESTAMP => *value = format!("{now:.3}").into(),
                _ => {}
            }
        }
        payload.into()
    }

    fn merge_fields(&self, payload: &mut Object, fields: Option<&Value>) {
        for (key, value) in fields.and_then(Value::as_object).into_iter().flatten() {
            match key.strip_prefix("...") {
                Some(part) => self.merge_fields(payload, self.parts.get(part)),
                None => drop(payload.insert(key.clone(), value.clone())),
            }
        }
    }

    /// Every top-level field that the event's payload may have.
    pub fn event_fields(&self, event: &Event) -> Vec<&str> {
        let mut fields = Vec::new();
        self.collect_field_names(&mut fields, self.parts.get("base"));
        self.collect_field_names(&mut fields, self.events.get(event.name));
        for name in ["*", event.name] {
            fields.extend(strings(self.optional.get(name)));
        }
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    fn collect_field_names<'a>(&'a self, names: &mut Vec<&'a str>, fields: Option<&'a Value>) {
        for (key, _) in fields.and_then(Value::as_object).into_iter().flatten() {
            match key.strip_prefix("...") {
                Some(part) => self.collect_field_names(names, self.parts.get(part)),
                None => names.push(key),
            }
        }
    }

    /// Every field that the tool's input may have, as a hook is given it. `None` where the full list is not known.
    pub fn tool_input_fields(&self, tool: &str) -> Option<Vec<&str>> {
        let sample = self.tools.get(tool)?;
        let optional = sample.get("optional")?;
        let mut fields = Vec::new();
        self.collect_field_names(&mut fields, sample.get("input"));
        fields.extend(strings(Some(optional)));
        Some(fields)
    }

    /// The field of the payload that this event's matchers are compared with.
    pub fn matcher_field(&self, event: &Event) -> Option<&str> {
        match event.matcher_subject {
            MatcherSubject::Tool => Some(key::TOOL_NAME),
            MatcherSubject::None => None,
            _ => self.subjects.get(event.name)?.as_str(),
        }
    }

    /// The tools that there is a sample call of.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.tools.keys().map(String::as_str)
    }
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.filter_map(Value::as_str)
}

/// Lays `changes` over `value`: objects are merged, and all else is replaced.
pub fn merge(value: &mut Value, changes: &Value) {
    match (value, changes) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(fields.entry(key).or_insert(Value::Null), change);
            }
        }
        (value, changes) => *value = changes.clone(),
    }
}

#[cfg(test)]
mod tests {
    use crate::hosts::HOSTS;

    #[test]
    fn the_lists_of_fields_hold_those_of_the_samples_and_the_optional_ones() {
        for host in HOSTS {
            let samples = host.runtime().samples();
            let shell = samples.tools().next().unwrap();
            let input_fields = samples.tool_input_fields(shell).unwrap();
            assert!(input_fields.contains(&"command") && input_fields.contains(&"description"));
            assert_eq!(samples.tool_input_fields("mcp__demo__tool"), None);
            for name in samples.optional.keys() {
                assert!(name == "*" || host.event(name).is_some(), "{name}");
            }
            for event in host.events() {
                let fields = samples.event_fields(event);
                for key in samples.payload(event, shell).as_object().unwrap().keys() {
                    assert!(fields.contains(&key.as_str()), "{}: {key}", event.name);
                }
            }
        }
    }

    #[test]
    fn every_event_has_a_payload_with_its_subject() {
        for host in HOSTS {
            let samples = host.runtime().samples();
            assert_eq!(
                samples.events.len(),
                host.events().len(),
                "{}",
                host.display_name()
            );
            for event in host.events() {
                assert!(samples.events.contains_key(event.name), "{}", event.name);
                let payload = samples.payload(event, "Bash");
                assert!(
                    samples
                        .matcher_field(event)
                        .is_none_or(|key| payload[key].is_string()),
                    "{payload}"
                );
            }
        }
    }
}
