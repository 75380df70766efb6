//! Compares the input that an author gives with what the host really sends.
//!
//! A difference is a warning and the event is still fired, since a newer host may have more fields.

use hookwright_core::hosts::{Event, Host};
use serde_json::Value;

use super::names::closest_name;

pub(super) fn check_tool_input(
    host: &dyn Host,
    tool: &str,
    input: &Value,
    sample: &Value,
) -> Vec<String> {
    let samples = host.runtime().samples();
    let Some(known) = samples.tool_input_fields(tool) else {
        return Vec::new();
    };
    let whose = format!("the input of {tool}");
    let mut warnings = check_fields(host, &whose, &known, input, sample);
    let names = || {
        input
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
    };
    let takes_all = |other: &&str| {
        let fields = samples.tool_input_fields(other).unwrap_or_default();
        names().all(|name| fields.contains(&name.as_str()))
    };
    if !takes_all(&tool)
        && let Some(other) = samples.tools().find(takes_all)
        && let Some(last) = warnings.last_mut()
    {
        *last += &format!(" This input would fit the tool {other}.");
    }
    warnings
}

pub(super) fn check_payload(
    host: &dyn Host,
    event: &Event,
    fields: &Value,
    sample: &Value,
) -> Vec<String> {
    let known = host.runtime().samples().event_fields(event);
    let whose = format!("the payload of {}", event.name);
    check_fields(host, &whose, &known, fields, sample)
}

fn check_fields(
    host: &dyn Host,
    whose: &str,
    known: &[&str],
    given: &Value,
    sample: &Value,
) -> Vec<String> {
    let host = host.display_name();
    let mut warnings = Vec::new();
    for (name, value) in given.as_object().into_iter().flatten() {
        if !known.contains(&name.as_str()) {
            warnings.push(format!(
                "On {host}, {whose} has no field `{name}`, so a real call never looks like this. The nearest is `{}`.",
                closest_name(name, known.iter().copied())
            ));
        } else if let (Some(real), Some(own)) = (type_name(&sample[name]), type_name(value))
            && real != own
        {
            warnings.push(format!(
                "On {host}, `{name}` in {whose} is {real}, not {own}."
            ));
        }
    }
    warnings
}

/// `None` for null, which tells nothing about a field's type.
fn type_name(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => None,
        Value::Bool(_) => Some("true or false"),
        Value::Number(_) => Some("a number"),
        Value::String(_) => Some("text"),
        Value::Array(_) => Some("a list"),
        Value::Object(_) => Some("an object"),
    }
}
