//! The inputs that the contract gives every hook.

use std::rc::Rc;

use hookwright_core::hosts::runtime::{EventKind, Verdict};
use hookwright_core::hosts::{Event, Host, Matcher, MatcherSubject};
use hookwright_core::model::Hook;
use hookwright_protocol::keys;
use serde_json::{Value, json};

use super::markers;
use super::run::{ContractRun, InputKind};
use crate::config::ContractLevel;
use crate::harness::event_input::{EventInput, Stdin};

/// The file that the hosts' sample tool calls name.
const SAMPLE_FILE_STEM: &str = "note";
const NON_ASCII: &str = "naïve-日本語-🙂";

pub(super) fn contract_inputs(
    host: &dyn Host,
    hook: &Rc<Hook>,
    level: ContractLevel,
    cases: &[ContractRun<'_>],
) -> Vec<(InputKind, String, EventInput)> {
    let Some(event) = host.event(&hook.event) else {
        return Vec::new();
    };
    let ordinary = matching_sample(host, hook, event);
    let with_stdin = |stdin: &str| EventInput {
        stdin: Stdin::Bytes(stdin.into()),
        ..ordinary.clone()
    };
    let mut minimal = json!({});
    if let Some(name) = ordinary.payload.get(keys::payload::EVENT) {
        minimal[keys::payload::EVENT] = name.clone();
    }
    if event.matcher_subject == MatcherSubject::Tool {
        let tool_keys = host.runtime().samples().tool_keys(event);
        minimal[tool_keys.name] = ordinary.payload[tool_keys.name].clone();
        minimal[tool_keys.input] = json!({});
    }
    let mut inputs = vec![
        (
            InputKind::Ordinary,
            "an ordinary payload".into(),
            ordinary.clone(),
        ),
        (InputKind::Empty, "empty stdin".into(), with_stdin("")),
        (
            InputKind::Malformed,
            "malformed JSON".into(),
            with_stdin(&format!("{{\"{}\": \"", keys::payload::EVENT)),
        ),
        (
            InputKind::MissingFields,
            "the payload {}".into(),
            with_stdin("{}\n"),
        ),
        (
            InputKind::MissingFields,
            format!("the payload {minimal}"),
            with_stdin(&format!("{minimal}\n")),
        ),
        (
            InputKind::Multiline,
            "a payload over several lines".into(),
            EventInput {
                stdin: Stdin::PrettyPayload,
                ..ordinary.clone()
            },
        ),
        (
            InputKind::NonAscii,
            "non-ASCII text and paths".into(),
            with_markers(&ordinary, [NON_ASCII; 2]),
        ),
    ];
    // A hook may run other code when it blocks, so the first case of each verdict is tried as well.
    let mut bases = vec![("an ordinary payload", &ordinary)];
    for verdict in [Verdict::Block, Verdict::Ask, Verdict::Allow, Verdict::Pass] {
        let is_usable = |run: &&ContractRun<'_>| {
            run.execution.answer.verdict == verdict && run.is_well_formed()
        };
        bases.extend(
            cases
                .iter()
                .find(is_usable)
                .map(|run| (run.label.as_str(), &run.outcome.input)),
        );
    }
    for (label, base) in bases {
        let mut base = EventInput {
            stdin: Stdin::Payload,
            ..base.clone()
        };
        if level == ContractLevel::Strict {
            inputs.push((
                InputKind::WithMarkers,
                format!("{label} with markers"),
                with_markers(&base, markers::MARKERS),
            ));
        }
        if event.kind == EventKind::Stop {
            base.payload[keys::payload::STOP_HOOK_ACTIVE] = true.into();
            inputs.push((InputKind::StopHookActive, label.into(), base));
        }
    }
    inputs
}

/// The host's sample, about something that the hook's matcher matches.
fn matching_sample(host: &dyn Host, hook: &Hook, event: &'static Event) -> EventInput {
    let runtime = host.runtime();
    let matcher = host.matcher_at(hook.matcher_text(), event);
    let samples = runtime.samples();
    let matches = |name: &&str| {
        let subjects = runtime.matcher_subjects(event, &samples.payload(event, name), name);
        subjects.iter().any(|subject| matcher.matches(subject))
    };
    let named = if let Matcher::Names(names) = &matcher {
        names.first().map(String::as_str)
    } else {
        None
    };
    let tool = samples
        .tools()
        .chain(host.tools().iter().copied())
        .find(matches)
        .or(named);
    let mut input = EventInput::sample(host, event, tool.unwrap_or(keys::tool::SAMPLE_MCP_NAME));
    if let Some(key) = samples.matcher_field(event)
        && event.matcher_subject != MatcherSubject::Tool
    {
        let listed = if let MatcherSubject::OneOf(names) = event.matcher_subject {
            names
        } else {
            &[]
        };
        let own = input.payload[key].as_str().into_iter();
        let subject = own
            .chain(listed.iter().copied())
            .find(matches)
            .or(named)
            .map(Value::from);
        if let Some(subject) = subject {
            input.payload[key] = subject;
        }
    }
    input
        .fixtures
        .files
        .push((format!("{SAMPLE_FILE_STEM}.txt"), "hello\n".into()));
    input
}

/// The input with one marker added to all its free text, and another to all its paths.
fn with_markers(input: &EventInput, [in_text, in_paths]: [&str; 2]) -> EventInput {
    let mut input = EventInput {
        project_name: format!("project-{in_paths}"),
        ..input.clone()
    };
    insert_markers(&mut input.payload, in_text, in_paths);
    input.fixtures.files.push((
        format!("{SAMPLE_FILE_STEM}-{in_paths}.txt"),
        format!("hello # {in_text}\n"),
    ));
    input
}

fn names_file(key: &str, value: &str) -> bool {
    key == keys::payload::FILE_PATH || (key == keys::payload::PATH && value.contains('.'))
}

fn insert_markers(value: &mut Value, in_text: &str, in_paths: &str) {
    match value {
        Value::Array(items) => {
            for item in items {
                insert_markers(item, in_text, in_paths);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if keys::payload::FREE_TEXT.contains(&key.as_str()) => {
                        text.insert_str(text.trim_end().len(), &format!(" # {in_text}"));
                    }
                    Value::String(path) if names_file(key, path) => {
                        let name = path.rfind('/').map_or(0, |offset| offset + 1);
                        let dot = path[name..]
                            .rfind('.')
                            .filter(|offset| *offset > 0)
                            .map(|offset| name + offset);
                        match dot {
                            Some(dot) if path[name..dot] == *SAMPLE_FILE_STEM => {
                                path.insert_str(dot, &format!("-{in_paths}"))
                            }
                            _ => path.insert_str(name, &format!("{in_paths}/")),
                        }
                    }
                    _ => insert_markers(field, in_text, in_paths),
                }
            }
        }
        _ => {}
    }
}
