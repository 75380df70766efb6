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
    /// Null stands for the value of a field that the hosts have in common. [`fill_call`] has the placeholders for others.
    events: Object,
    /// For each event, the fields that it may have and its sample lacks. Those under `"*"` are for every event.
    optional: Object,
    /// For each event but those of tools, the field that matchers are compared with.
    subjects: Object,
    /// The `input` and `response` of a harmless call of each tool. The shell comes first. Where all the fields of
    /// a tool's input are known, `optional` lists those that the sample lacks.
    tools: Object,
}

#[derive(Debug, Clone, Copy)]
pub struct ToolKeys<'a> {
    pub name: &'a str,
    pub input: &'a str,
}

impl SamplePayloads {
    pub(in crate::hosts) fn parse(text: &str) -> Self {
        serde_json::from_str(text).expect("a unit test parses every host's samples")
    }

    /// A payload with placeholders where a [`super::SessionDirs`] has its folders.
    pub fn payload(&self, event: &Event, tool: &str) -> Value {
        let mut fields = Vec::new();
        self.collect_fields(&mut fields, self.parts.get("base"));
        self.collect_fields(&mut fields, self.events.get(event.name));
        let owned = |(key, value): (&str, &Value)| (key.to_owned(), value.clone());
        let mut payload: Object = fields.into_iter().map(owned).collect();
        let sample = self.tool(tool).unwrap_or(&Value::Null);
        let part = |name| sample.get(name).cloned().unwrap_or(json!({}));
        let now = jiff::Timestamp::now();
        for (key, value) in &mut payload {
            match key.as_str() {
                _ if !value.is_null() => fill_call(value, tool, sample, now),
                key::EVENT => *value = event.name.into(),
                key::TOOL_NAME => *value = tool.into(),
                key::TOOL_INPUT => *value = part("input"),
                key::TOOL_RESPONSE => *value = part("response"),
                key::TIMESTAMP => *value = format!("{now:.3}").into(),
                _ => {}
            }
        }
        payload.into()
    }

    /// The sample of the tool that has this name or alias.
    fn tool(&self, name: &str) -> Option<&Value> {
        let by_alias = || self.tools.values().find(|tool| tool["alias"] == name);
        self.tools.get(name).or_else(by_alias)
    }

    /// The fields that hold the tool's name and its input at this event.
    pub fn tool_keys(&self, event: &Event) -> ToolKeys<'_> {
        let mut fields = Vec::new();
        self.collect_fields(&mut fields, self.events.get(event.name));
        let key_with = |start: &str| {
            let holds = |value: &Value| value.as_str().is_some_and(|text| text.starts_with(start));
            let field = fields.iter().find(|(_, value)| holds(value));
            field.map(|(key, _)| *key)
        };
        ToolKeys {
            name: key_with("{{name").unwrap_or(key::TOOL_NAME),
            input: key_with("{{input").unwrap_or(key::TOOL_INPUT),
        }
    }

    /// What the payload of this event calls the tool.
    pub fn name_in_payload(&self, event: &Event, tool: &str) -> String {
        let payload = self.payload(event, tool);
        let name = payload[self.tool_keys(event).name].as_str();
        name.unwrap_or(tool).to_owned()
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

    fn collect_field_names<'a>(&'a self, names: &mut Vec<&'a str>, object: Option<&'a Value>) {
        let mut fields = Vec::new();
        self.collect_fields(&mut fields, object);
        names.extend(fields.into_iter().map(|(name, _)| name));
    }

    fn collect_fields<'a>(
        &'a self,
        fields: &mut Vec<(&'a str, &'a Value)>,
        object: Option<&'a Value>,
    ) {
        for (key, value) in object.and_then(Value::as_object).into_iter().flatten() {
            match key.strip_prefix("...") {
                Some(part) => self.collect_fields(fields, self.parts.get(part)),
                None => fields.push((key, value)),
            }
        }
    }

    /// Every field that the tool's input may have, as a hook is given it. `None` where the full list is not known.
    pub fn tool_input_fields(&self, tool: &str) -> Option<Vec<&str>> {
        let sample = self.tool(tool)?;
        let optional = sample.get("optional")?;
        let mut fields = Vec::new();
        self.collect_field_names(&mut fields, sample.get("input"));
        fields.extend(strings(Some(optional)));
        Some(fields)
    }

    /// The field of the payload that this event's matchers are compared with.
    pub fn matcher_field(&self, event: &Event) -> Option<&str> {
        match event.matcher_subject {
            MatcherSubject::Tool => Some(self.tool_keys(event).name),
            MatcherSubject::None => None,
            _ => self.subjects.get(event.name)?.as_str(),
        }
    }

    /// The tools that there is a sample call of.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.tools.keys().map(String::as_str)
    }
}

/// Replaces `{{name}}`, `{{input}}`, `{{response}}` and `{{milliseconds}}`. `{{name:KEY}}` and `{{input:KEY}}` prefer
/// what the tool's sample has under `KEY`.
fn fill_call(value: &mut Value, tool: &str, sample: &Value, now: jiff::Timestamp) {
    if let Value::Object(fields) = value {
        for field in fields.values_mut() {
            fill_call(field, tool, sample, now);
        }
    }
    let text = value.as_str().unwrap_or_default();
    let Some(placeholder) = text
        .strip_prefix("{{")
        .and_then(|rest| rest.strip_suffix("}}"))
    else {
        return;
    };
    let (kind, preferred) = placeholder
        .split_once(':')
        .unwrap_or((placeholder, placeholder));
    let fallback = match kind {
        "name" => tool.into(),
        "input" => sample.get(kind).cloned().unwrap_or(json!({})),
        "response" => "".into(),
        "milliseconds" => now.as_millisecond().into(),
        _ => return,
    };
    *value = sample.get(preferred).cloned().unwrap_or(fallback);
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
