//! Writes a case that gives a hook the input of a real run again, in a temporary project and home.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use hookwright_core::hosts::host;
use hookwright_protocol::{MatcherSubject, keys};
use hookwright_run::runtime::real_path;
use serde_json::{Map, Value, json};

use crate::harness::event_input::EventInput;
use crate::trace::HookRun;

/// The case expects what happened. If the hook failed, it expects only a run, and so fails until the hook is mended.
pub fn recorded_case(run: &HookRun, stdin: &str, home: &Path) -> Result<String> {
    let host = host(run.host);
    let event = host
        .event(&run.event)
        .with_context(|| format!("{} has no event `{}`", host.display_name(), run.event))?;
    let mut payload: Value = serde_json::from_str(stdin.trim_start_matches('\u{feff}'))
        .with_context(|| format!("the input of run {} is not JSON", run.id))?;
    let transcript = payload[keys::payload::TRANSCRIPT_PATH]
        .as_str()
        .map(Path::new);
    let folders = placeholders(&[
        ("{{transcript}}", transcript),
        ("{{root}}", run.hook.plugin_root.as_deref()),
        ("{{project}}", run.project.as_deref()),
        ("{{home}}", Some(home)),
    ]);
    replace_paths(&mut payload, &folders);

    let mut case = Map::new();
    case.insert("event".into(), event.name.into());
    case.insert("host".into(), run.host.as_str().into());
    // The last part of an id is the same wherever the plugin lies.
    case.insert("hook".into(), run.hook.id.rsplit(':').next().into());
    let mut fields = without_nulls(&payload);
    let mut input = None;
    if event.matcher_subject == MatcherSubject::Tool
        && let Some(fields) = fields.as_object_mut()
    {
        let key = host.runtime().samples().tool_keys(event).input;
        if fields.get(key).is_some_and(Value::is_object) {
            input = fields.shift_remove(key);
        }
    }
    // A case lays its fields over a sample. Where that cannot give the very payload, the case holds its text too.
    let mut sent =
        EventInput::with_overrides(host, event, None, input.as_ref(), Some(&fields))?.payload;
    if let Some(sent) = sent.as_object_mut() {
        let surplus: Vec<_> = sent
            .keys()
            .filter(|key| payload.get(key).is_none())
            .cloned()
            .collect();
        sent.retain(|key, _| !surplus.contains(key));
        if !surplus.is_empty() {
            case.insert("without".into(), surplus.into());
        }
    }
    if sent != payload {
        case.insert("stdin".into(), payload.to_string().into());
    }
    case.extend(input.map(|input| ("input".into(), input)));
    case.insert("payload".into(), fields);
    let expect = match run.exit {
        Some(code) if !run.result.is_failure() => json!({"verdict": run.verdict, "exit": code}),
        _ => json!({"hooks": 1}),
    };
    case.insert("expect".into(), expect);
    Ok(toml_edit::ser::to_string_pretty(&case)?)
}

/// Each spelling of each path with its placeholder, the longest first, since one folder may lie in another.
fn placeholders(paths: &[(&'static str, Option<&Path>)]) -> Vec<(String, &'static str)> {
    let mut spellings = Vec::new();
    for (name, path) in paths {
        let Some(path) = path.filter(|path| path.is_absolute() && path.parent().is_some()) else {
            continue;
        };
        for spelling in [path, &real_path(path)] {
            let text = spelling.to_string_lossy();
            let text = text.trim_end_matches(['/', '\\']);
            spellings.extend([(text.to_owned(), *name), (text.replace('\\', "/"), *name)]);
        }
    }
    spellings.sort_by_key(|(text, _)| Reverse(text.len()));
    spellings
}

fn replace_paths(value: &mut Value, paths: &[(String, &str)]) {
    match value {
        Value::String(text) => {
            for (path, placeholder) in paths {
                *text = replace_path(text, path, placeholder);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| replace_paths(it, paths)),
        Value::Object(fields) => fields.values_mut().for_each(|it| replace_paths(it, paths)),
        _ => {}
    }
}

/// Only where it is a whole path: `/home/jo` is not in `/home/joan`, nor in `/mnt/home/jo`.
fn replace_path(text: &str, path: &str, placeholder: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(path) {
        let end = start + path.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(is_in_name) {
            replaced += &text[copied..start];
            replaced += placeholder;
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// TOML has no null.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items
            .iter()
            .filter(|it| !it.is_null())
            .map(without_nulls)
            .collect(),
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, it)| !it.is_null());
            given
                .map(|(key, it)| (key.clone(), without_nulls(it)))
                .collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_is_replaced() {
        assert_eq!(
            replace_path(
                "cp /home/jo/a /home/joan /mnt/home/jo '/home/jo'",
                "/home/jo",
                "~"
            ),
            "cp ~/a /home/joan /mnt/home/jo '~'"
        );
    }
}
