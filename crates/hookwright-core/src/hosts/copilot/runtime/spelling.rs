//! Most of Copilot CLI's events have two names. The hooks of both run, and each gets the payload in its own spelling.

use hookwright_protocol::keys::payload::{EVENT, TIMESTAMP};
use hookwright_protocol::{Event, HostName, MatcherSubject};
use serde_json::{Map, Value};

use crate::hosts::copilot::selection::is_pascal_case;
use crate::hosts::runtime::SamplePayloads;

/// The names of events and fields that differ by more than their case and underscores.
const SYNONYMS: [(&str, &str); 4] = [
    ("agentstop", "stop"),
    ("userpromptsubmitted", "userpromptsubmit"),
    ("toolargs", "toolinput"),
    ("response", "lastassistantmessage"),
];

/// What is left of a name without its spelling.
fn meaning(name: &str) -> String {
    let plain = name.replace('_', "").to_lowercase();
    let synonym = SYNONYMS.iter().find(|(own, _)| *own == plain);
    synonym.map_or(plain, |(_, usual)| (*usual).to_owned())
}

/// The events that mean what `name` does, with the one in camelCase first.
pub(in crate::hosts::copilot) fn events_named(name: &str) -> Vec<&'static Event> {
    let wanted = meaning(name);
    let all = HostName::Copilot.spec().events.iter();
    let mut events: Vec<_> = all.filter(|event| meaning(event.name) == wanted).collect();
    events.sort_by_key(|event| is_pascal_case(event.name));
    events
}

/// Copilot CLI's own name for the tool that the payload is about.
pub(super) fn own_tool_name<'a>(
    samples: &SamplePayloads,
    event: &Event,
    payload: &'a Value,
) -> &'a str {
    let keys = samples.tool_keys(event);
    let name = payload[keys.name].as_str().unwrap_or_default();
    let mut aliases = HostName::Copilot.spec().tools.aliases.iter();
    match aliases.find(|(alias, _)| *alias == name) {
        Some((_, "edit")) if payload[keys.input].is_string() => "apply_patch",
        Some((_, own)) => own,
        None => name,
    }
}

/// The payload of `from` as the hooks of `to` get it.
pub(super) fn respell(
    samples: &SamplePayloads,
    payload: &Value,
    from: &Event,
    to: &Event,
) -> Value {
    let sample = samples.payload(to, own_tool_name(samples, from, payload));
    let mut fields = rename_keys(payload, &samples.event_fields(to));
    let mut taken_from_sample = vec![EVENT, TIMESTAMP];
    if to.matcher_subject == MatcherSubject::Tool {
        taken_from_sample.push(samples.tool_keys(to).name);
    }
    for key in taken_from_sample {
        match sample.get(key) {
            Some(value) => fields.insert(key.into(), value.clone()),
            None => fields.shift_remove(key),
        };
    }
    for (key, value) in &mut fields {
        if meaning(key) == "toolresult"
            && let Some(inner) = sample[key].as_object()
        {
            let names: Vec<_> = inner.keys().map(String::as_str).collect();
            *value = rename_keys(value, &names).into();
        }
    }
    fields.into()
}

/// The object with each key spelt as in `names`, where that has it.
fn rename_keys(object: &Value, names: &[&str]) -> Map<String, Value> {
    let mut renamed = Map::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        let name = names.iter().find(|name| meaning(name) == meaning(key));
        renamed.insert(name.copied().unwrap_or(key).to_owned(), value.clone());
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::copilot::Copilot;
    use crate::hosts::runtime::HostRuntime;

    #[test]
    fn each_sample_turns_into_that_of_the_other_spelling() {
        let samples = Copilot.samples();
        for from in HostName::Copilot.spec().events {
            for to in events_named(from.name) {
                for tool in ["bash", "create", "apply_patch", "server-tool"] {
                    let mut turned = respell(samples, &samples.payload(from, tool), from, to);
                    let mut sample = samples.payload(to, tool);
                    let times = [&mut turned, &mut sample].map(|one| one[TIMESTAMP].take());
                    assert_eq!(times[0].is_number(), times[1].is_number());
                    assert_eq!(turned, sample, "{} as {}", from.name, to.name);
                }
            }
        }
    }
}
