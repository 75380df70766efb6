//! What a case expects, and how what happened differs from it.

use std::collections::BTreeMap;

use hookwright_core::hosts::runtime::{SessionDirs, Verdict};
use hookwright_protocol::Os;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_spanned::Spanned;

use super::Case;
use crate::harness::tree::{self, TreeContent};
use crate::harness::{EventOutcome, HookExecution, workspace};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub(super) verdict: Option<Spanned<Verdict>>,
    pub(super) exit: Option<Spanned<i32>>,
    /// How many hooks run.
    pub(super) hooks: Option<Spanned<usize>>,
    stdout: Option<Spanned<TextExpectation>>,
    stderr: Option<Spanned<TextExpectation>>,
    model_sees: Option<Spanned<TextExpectation>>,
    user_sees: Option<Spanned<TextExpectation>>,
    pub(super) files: BTreeMap<Spanned<String>, TextExpectation>,
}

/// What is expected of a stream or a file.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) enum TextExpectation {
    Exactly(String),
    /// Whether the file exists, or the stream holds anything.
    Present(bool),
    All(Vec<TextPredicate>),
}

pub(super) enum TextPredicate {
    Contains(String),
    Lacks(String),
    Matches(Regex),
    /// JSON that has at least these fields.
    Json(Value),
}

/// One way in which a case fails.
#[derive(serde::Serialize)]
pub struct Mismatch {
    /// The line of the case that says otherwise.
    pub line: Option<usize>,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

/// What happened, with placeholders for the folders.
pub struct Observed {
    pub verdict: Verdict,
    /// The first exit code that is not 0, or 0. `None` when no hook exited.
    pub exit: Option<i32>,
    pub hooks: usize,
    /// In the order of [`Expect::texts`].
    pub texts: [String; 4],
    /// In the order of the expected files.
    pub files: Vec<Option<String>>,
}

impl TryFrom<Value> for TextExpectation {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        const FORMS: &str =
            "expected text, true, false, or a table with `contains`, `lacks`, `matches` or `json`";
        let tests = match value {
            Value::String(text) => return Ok(Self::Exactly(text)),
            Value::Bool(is_present) => return Ok(Self::Present(is_present)),
            Value::Object(tests) if !tests.is_empty() => tests,
            _ => return Err(FORMS.into()),
        };
        let read = |key: &str, value: &Value| match (key, value.as_str()) {
            ("contains", Some(text)) => Ok(TextPredicate::Contains(text.into())),
            ("lacks", Some(text)) => Ok(TextPredicate::Lacks(text.into())),
            ("matches", Some(pattern)) => Regex::new(pattern)
                .map(TextPredicate::Matches)
                .map_err(|error| error.to_string()),
            ("json", _) => Ok(TextPredicate::Json(value.clone())),
            _ => Err(FORMS.into()),
        };
        let each = tests.iter().flat_map(|(key, value)| {
            match value.as_array().filter(|all| !all.is_empty()) {
                Some(values) if key != "json" => {
                    values.iter().map(|value| read(key, value)).collect()
                }
                _ => vec![read(key, value)],
            }
        });
        each.collect::<Result<_, _>>().map(Self::All)
    }
}

impl Expect {
    pub(super) fn texts(&self) -> [(&'static str, Option<&Spanned<TextExpectation>>); 4] {
        let texts = [
            &self.stdout,
            &self.stderr,
            &self.model_sees,
            &self.user_sees,
        ]
        .map(Option::as_ref);
        std::array::from_fn(|at| {
            (
                ["stdout", "stderr", "model_sees", "user_sees"][at],
                texts[at],
            )
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        let has_text = self.texts().iter().any(|(_, text)| text.is_some());
        !(has_text || self.verdict.is_some() || self.exit.is_some() || self.hooks.is_some())
            && self.files.is_empty()
    }

    /// Whether the case allows for a hook that fails.
    pub fn expects_failure(&self) -> bool {
        self.exit.as_ref().is_some_and(|code| *code.get_ref() != 0)
    }

    /// Whether the case says that no hook runs.
    pub fn expects_no_hooks(&self) -> bool {
        self.hooks
            .as_ref()
            .is_some_and(|count| *count.get_ref() == 0)
    }

    /// Call while the scene stands.
    pub fn read_files(&self, scene: &SessionDirs) -> Vec<Option<String>> {
        let read = |name: &Spanned<String>| match tree::read_entry(&workspace::resolve_in_session(
            name.get_ref(),
            scene,
        ))?
        .content
        {
            TreeContent::Bytes(bytes) => {
                Some(with_placeholders(&String::from_utf8_lossy(&bytes), scene))
            }
            _ => Some(String::new()),
        };
        self.files.keys().map(read).collect()
    }
}

/// `text` as a case spells it: the same in every temporary folder, and on Windows with plain line feeds.
fn with_placeholders(text: &str, scene: &SessionDirs) -> String {
    let is_windows = scene.environment.os() == Os::Windows;
    let text = if is_windows {
        text.replace("\r\n", "\n")
    } else {
        text.into()
    };
    let name = |text: String, (name, path): &(&str, String)| {
        text.replace(path, name)
            .replace(&path.replace('\\', "/"), name)
            .replace(&path.replace('\\', r"\\"), name)
    };
    scene.placeholders().iter().fold(text, name)
}

impl Observed {
    pub fn from_outcome(outcome: &EventOutcome, files: Vec<Option<String>>) -> Self {
        let stream = |bytes: fn(&HookExecution) -> &[u8]| {
            outcome
                .runs()
                .map(|(_, run)| String::from_utf8_lossy(bytes(run)))
                .collect()
        };
        let texts: [String; 4] = [
            stream(HookExecution::stdout),
            stream(HookExecution::stderr),
            outcome.model_sees().join("\n"),
            outcome.user_sees().join("\n"),
        ];
        let codes = || outcome.runs().filter_map(|(_, run)| run.exit_code());
        Self {
            verdict: outcome.verdict(),
            exit: codes().find(|code| *code != 0).or(codes().next()),
            hooks: outcome.hooks.len(),
            texts: texts.map(|text| with_placeholders(&text, &outcome.dirs)),
            files,
        }
    }
}

impl Mismatch {
    pub fn from_message(message: String) -> Self {
        Self {
            line: None,
            message,
            expected: None,
            actual: None,
        }
    }
}

impl Case {
    pub(in crate::harness) fn mismatches(&self, observed: &Observed) -> Vec<Mismatch> {
        let (expect, mut found) = (self.expect(), Vec::new());
        let mut note = |span, mismatch: Mismatch| {
            found.push(Mismatch {
                line: Some(self.line(span)),
                ..mismatch
            })
        };
        let exit = observed.exit.map_or("none".into(), |code| code.to_string());
        let values = [
            (
                "the verdict",
                observed.verdict.as_str().into(),
                expect
                    .verdict
                    .as_ref()
                    .map(|v| (v.span(), v.get_ref().as_str().into())),
            ),
            (
                "the exit code",
                exit,
                expect
                    .exit
                    .as_ref()
                    .map(|code| (code.span(), code.get_ref().to_string())),
            ),
            (
                "the number of hooks",
                observed.hooks.to_string(),
                expect
                    .hooks
                    .as_ref()
                    .map(|n| (n.span(), n.get_ref().to_string())),
            ),
        ];
        for (what, actual, expected) in values {
            if let Some((span, expected)) = expected.filter(|(_, expected)| *expected != actual) {
                note(
                    span,
                    Mismatch::from_message(format!("{what} is {actual}, not {expected}")),
                );
            }
        }
        for ((name, expected), actual) in expect.texts().into_iter().zip(&observed.texts) {
            let Some(expected) = expected else { continue };
            compare(name, expected.get_ref(), actual)
                .into_iter()
                .for_each(|one| note(expected.span(), one));
        }
        for ((name, expected), actual) in expect.files.iter().zip(&observed.files) {
            let mismatches = match (expected, actual) {
                (TextExpectation::Present(false), None)
                | (TextExpectation::Present(true), Some(_)) => continue,
                (TextExpectation::Present(false), Some(_)) => {
                    vec![Mismatch::from_message(format!("{} exists", name.get_ref()))]
                }
                (_, None) => vec![Mismatch::from_message(format!(
                    "{} does not exist",
                    name.get_ref()
                ))],
                (_, Some(actual)) => compare(name.get_ref(), expected, actual),
            };
            mismatches
                .into_iter()
                .for_each(|one| note(name.span(), one));
        }
        found
    }
}

fn compare(name: &str, expected: &TextExpectation, actual: &str) -> Vec<Mismatch> {
    let mismatch = |what: String| Mismatch {
        actual: Some(actual.into()),
        ..Mismatch::from_message(format!("{name} {what}"))
    };
    let failure = |test: &TextPredicate| match test {
        TextPredicate::Contains(text) => {
            (!actual.contains(text)).then(|| format!("does not contain {text:?}"))
        }
        TextPredicate::Lacks(text) => actual.contains(text).then(|| format!("contains {text:?}")),
        TextPredicate::Matches(pattern) => {
            (!pattern.is_match(actual)).then(|| format!("does not match {pattern}"))
        }
        TextPredicate::Json(part) => (!serde_json::from_str(actual)
            .is_ok_and(|whole| json_contains(&whole, part)))
        .then(|| format!("is not JSON with {part}")),
    };
    match expected {
        TextExpectation::Exactly(text) if text != actual => {
            vec![Mismatch {
                expected: Some(text.clone()),
                ..mismatch("differs".into())
            }]
        }
        TextExpectation::Present(true) if actual.is_empty() => vec![mismatch("is empty".into())],
        TextExpectation::Present(false) if !actual.is_empty() => {
            vec![mismatch("is not empty".into())]
        }
        TextExpectation::All(tests) => tests.iter().filter_map(failure).map(mismatch).collect(),
        TextExpectation::Exactly(_) | TextExpectation::Present(_) => Vec::new(),
    }
}

fn json_contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => part
            .iter()
            .all(|(key, value)| whole.get(key).is_some_and(|own| json_contains(own, value))),
        _ => whole == part,
    }
}
