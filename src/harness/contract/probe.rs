//! The inputs that the contract gives every hook.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{Trial, stored};
use crate::config::test::Level;
use crate::harness::occasion::{Occasion, Stdin};
use crate::hook::Hook;
use crate::host::conduct::{Stage, Verdict};
use crate::host::{Event, Host, Matcher, Subject};

/// The file that the hosts' sample tool calls name.
const NOTE: &str = "note";
const NON_ASCII: &str = "naïve-日本語-🙂";
/// The fields of a payload that hold what the user or the model wrote.
const WRITTEN: [&str; 13] = [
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
pub(super) enum Probe {
    /// One of the author's own.
    Case,
    Ordinary,
    Empty,
    Malformed,
    MissingFields,
    Multiline,
    NonAscii,
    StopActive,
    /// With markers in its prompt, code and paths.
    Marked,
}

impl Probe {
    /// Whether a host could send it.
    pub(super) fn is_well_formed(self) -> bool {
        !matches!(self, Self::Empty | Self::Malformed | Self::MissingFields)
    }
}

pub(super) fn all(
    host: &dyn Host,
    hook: &Rc<Hook>,
    level: Level,
    cases: &[Trial<'_>],
) -> Vec<(Probe, String, Occasion)> {
    let Some(event) = host.event(&hook.event) else {
        return Vec::new();
    };
    let ordinary = ordinary(host, hook, event);
    let with = |stdin: &str| Occasion {
        stdin: Stdin::Bytes(stdin.into()),
        ..ordinary.clone()
    };
    let mut hollow = json!({"hook_event_name": event.name});
    if event.subject == Subject::Tool {
        (hollow["tool_name"], hollow["tool_input"]) =
            (ordinary.payload["tool_name"].clone(), json!({}));
    }
    let mut probes = vec![
        (
            Probe::Ordinary,
            "an ordinary payload".into(),
            ordinary.clone(),
        ),
        (Probe::Empty, "empty stdin".into(), with("")),
        (
            Probe::Malformed,
            "malformed JSON".into(),
            with("{\"hook_event_name\": \""),
        ),
        (Probe::MissingFields, "the payload {}".into(), with("{}\n")),
        (
            Probe::MissingFields,
            format!("the payload {hollow}"),
            with(&format!("{hollow}\n")),
        ),
        (
            Probe::Multiline,
            "a payload over several lines".into(),
            Occasion {
                stdin: Stdin::Indented,
                ..ordinary.clone()
            },
        ),
        (
            Probe::NonAscii,
            "non-ASCII text and paths".into(),
            planted(&ordinary, [NON_ASCII; 2]),
        ),
    ];
    // A hook may take another road when it blocks, so the first case of each verdict is tried as well.
    let mut starts = vec![("an ordinary payload", &ordinary)];
    for verdict in [Verdict::Block, Verdict::Ask, Verdict::Allow, Verdict::Pass] {
        let is_usable =
            |trial: &&Trial<'_>| trial.run.answer.verdict == verdict && trial.is_well_formed();
        starts.extend(
            cases
                .iter()
                .find(is_usable)
                .map(|trial| (trial.label.as_str(), &trial.outcome.occasion)),
        );
    }
    for (label, start) in starts {
        let mut start = Occasion {
            stdin: Stdin::Payload,
            ..start.clone()
        };
        if level == Level::Strict {
            probes.push((
                Probe::Marked,
                format!("{label} with markers"),
                planted(&start, stored::MARKERS),
            ));
        }
        if event.stage() == Stage::Stop {
            start.payload["stop_hook_active"] = true.into();
            probes.push((Probe::StopActive, label.into(), start));
        }
    }
    probes
}

impl Trial<'_> {
    pub(super) fn is_well_formed(&self) -> bool {
        let is_json = |bytes: &[u8]| {
            serde_json::from_slice::<Value>(bytes).is_ok_and(|json| json.is_object())
        };
        self.probe.is_well_formed()
            && !matches!(&self.outcome.occasion.stdin, Stdin::Bytes(bytes) if !is_json(bytes))
    }
}

/// The host's sample, about something that the hook's matcher matches.
fn ordinary(host: &dyn Host, hook: &Hook, event: &'static Event) -> Occasion {
    let (conduct, matcher) = (
        host.conduct(),
        host.matcher(hook.matcher_text(), event.subject),
    );
    let samples = conduct.samples();
    let matches = |name: &&str| {
        conduct
            .aliases(name)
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
    let mut occasion = Occasion::ordinary(host, event, tool.unwrap_or("mcp__server__tool"));
    if let Some(key) = samples
        .subject_key(event)
        .filter(|_| event.subject != Subject::Tool)
    {
        let listed = if let Subject::OneOf(names) = event.subject {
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
        .furniture
        .files
        .push((format!("{NOTE}.txt"), "hello\n".into()));
    occasion
}

/// The occasion with one word in all its text, and another in all its paths.
fn planted(occasion: &Occasion, [in_text, in_paths]: [&str; 2]) -> Occasion {
    let mut occasion = Occasion {
        project_name: format!("project-{in_paths}"),
        ..occasion.clone()
    };
    plant(&mut occasion.payload, in_text, in_paths);
    occasion.furniture.files.push((
        format!("{NOTE}-{in_paths}.txt"),
        format!("hello # {in_text}\n"),
    ));
    occasion
}

fn plant(value: &mut Value, in_text: &str, in_paths: &str) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| plant(item, in_text, in_paths)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if WRITTEN.contains(&key.as_str()) => {
                        text.insert_str(text.trim_end().len(), &format!(" # {in_text}"));
                    }
                    Value::String(path) if key == "file_path" => {
                        let name = path.rfind('/').map_or(0, |at| at + 1);
                        let dot = path[name..]
                            .rfind('.')
                            .filter(|at| *at > 0)
                            .map(|at| name + at);
                        match dot {
                            Some(dot) if path[name..dot] == *NOTE => {
                                path.insert_str(dot, &format!("-{in_paths}"))
                            }
                            _ => path.insert_str(name, &format!("{in_paths}/")),
                        }
                    }
                    _ => plant(field, in_text, in_paths),
                }
            }
        }
        _ => {}
    }
}
