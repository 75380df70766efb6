//! The inputs that the contract gives every hook.

use std::rc::Rc;

use hookwright_core::hosts::runtime::{EventKind, Verdict};
use hookwright_core::hosts::{Event, Host, Matcher, MatcherSubject};
use hookwright_core::model::Hook;
use serde_json::{Value, json};

use super::{ContractRun, markers};
use crate::config::test::ContractLevel;
use crate::harness::event_input::{EventInput, Stdin};

/// The file that the hosts' sample tool calls name.
const SAMPLE_FILE_STEM: &str = "note";
const NON_ASCII: &str = "naïve-日本語-🙂";
/// The fields of a payload that hold what the user or the model wrote.
const FREE_TEXT_FIELDS: [&str; 13] = [
    "prompt",
    "command",
    "content",
    "new_string",
    "new_source",
    "message",
    "query",
    "pattern",
    "stdout",
    "llmContent",
    "tool_response",
    "prompt_response",
    "last_assistant_message",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum InputKind {
    /// One of the author's own.
    Case,
    Ordinary,
    Empty,
    Malformed,
    MissingFields,
    Multiline,
    NonAscii,
    StopHookActive,
    /// With markers in its prompt, code and paths.
    WithMarkers,
}

impl InputKind {
    /// Whether a host could send it.
    pub(super) fn is_well_formed(self) -> bool {
        !matches!(self, Self::Empty | Self::Malformed | Self::MissingFields)
    }
}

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
    let with = |stdin: &str| EventInput {
        stdin: Stdin::Bytes(stdin.into()),
        ..ordinary.clone()
    };
    let mut hollow = json!({"hook_event_name": event.name});
    if event.matcher_subject == MatcherSubject::Tool {
        (hollow["tool_name"], hollow["tool_input"]) =
            (ordinary.payload["tool_name"].clone(), json!({}));
    }
    let mut probes = vec![
        (
            InputKind::Ordinary,
            "an ordinary payload".into(),
            ordinary.clone(),
        ),
        (InputKind::Empty, "empty stdin".into(), with("")),
        (
            InputKind::Malformed,
            "malformed JSON".into(),
            with("{\"hook_event_name\": \""),
        ),
        (
            InputKind::MissingFields,
            "the payload {}".into(),
            with("{}\n"),
        ),
        (
            InputKind::MissingFields,
            format!("the payload {hollow}"),
            with(&format!("{hollow}\n")),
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
    // A hook may take another road when it blocks, so the first case of each verdict is tried as well.
    let mut starts = vec![("an ordinary payload", &ordinary)];
    for verdict in [Verdict::Block, Verdict::Ask, Verdict::Allow, Verdict::Pass] {
        let is_usable = |trial: &&ContractRun<'_>| {
            trial.run.answer.verdict == verdict && trial.is_well_formed()
        };
        starts.extend(
            cases
                .iter()
                .find(is_usable)
                .map(|trial| (trial.label.as_str(), &trial.outcome.input)),
        );
    }
    for (label, start) in starts {
        let mut start = EventInput {
            stdin: Stdin::Payload,
            ..start.clone()
        };
        if level == ContractLevel::Strict {
            probes.push((
                InputKind::WithMarkers,
                format!("{label} with markers"),
                with_markers(&start, markers::MARKERS),
            ));
        }
        if event.kind() == EventKind::Stop {
            start.payload["stop_hook_active"] = true.into();
            probes.push((InputKind::StopHookActive, label.into(), start));
        }
    }
    probes
}

impl ContractRun<'_> {
    pub(super) fn is_well_formed(&self) -> bool {
        let is_json = |bytes: &[u8]| {
            serde_json::from_slice::<Value>(bytes).is_ok_and(|json| json.is_object())
        };
        self.input_kind.is_well_formed()
            && !matches!(&self.outcome.input.stdin, Stdin::Bytes(bytes) if !is_json(bytes))
    }
}

/// The host's sample, about something that the hook's matcher matches.
fn matching_sample(host: &dyn Host, hook: &Hook, event: &'static Event) -> EventInput {
    let (conduct, matcher) = (
        host.runtime(),
        host.matcher(hook.matcher_text(), event.matcher_subject),
    );
    let samples = conduct.samples();
    let matches = |name: &&str| {
        conduct
            .tool_aliases(name)
            .into_iter()
            .chain([*name])
            .any(|name| matcher.matches(name))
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
    let mut occasion = EventInput::sample(host, event, tool.unwrap_or("mcp__server__tool"));
    if let Some(key) = samples
        .matcher_field(event)
        .filter(|_| event.matcher_subject != MatcherSubject::Tool)
    {
        let listed = if let MatcherSubject::OneOf(names) = event.matcher_subject {
            names
        } else {
            &[]
        };
        let own = occasion.payload[key].as_str().into_iter();
        let subject = own
            .chain(listed.iter().copied())
            .find(matches)
            .or(named)
            .map(Value::from);
        subject
            .into_iter()
            .for_each(|subject| occasion.payload[key] = subject);
    }
    occasion
        .fixtures
        .files
        .push((format!("{SAMPLE_FILE_STEM}.txt"), "hello\n".into()));
    occasion
}

/// The occasion with one word in all its text, and another in all its paths.
fn with_markers(occasion: &EventInput, [in_text, in_paths]: [&str; 2]) -> EventInput {
    let mut occasion = EventInput {
        project_name: format!("project-{in_paths}"),
        ..occasion.clone()
    };
    insert_markers(&mut occasion.payload, in_text, in_paths);
    occasion.fixtures.files.push((
        format!("{SAMPLE_FILE_STEM}-{in_paths}.txt"),
        format!("hello # {in_text}\n"),
    ));
    occasion
}

fn insert_markers(value: &mut Value, in_text: &str, in_paths: &str) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| insert_markers(item, in_text, in_paths)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if FREE_TEXT_FIELDS.contains(&key.as_str()) => {
                        text.insert_str(text.trim_end().len(), &format!(" # {in_text}"));
                    }
                    Value::String(path) if key == "file_path" => {
                        let name = path.rfind('/').map_or(0, |at| at + 1);
                        let dot = path[name..]
                            .rfind('.')
                            .filter(|at| *at > 0)
                            .map(|at| name + at);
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
