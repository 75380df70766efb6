//! Compares what a case expects with what its hooks did.

use hookwright_syntax::document::Span;
use serde_json::Value;

use super::expect::{TextExpectation, TextPredicate};
use super::file::Case;
use super::observed::Observed;

/// One way in which a case fails.
#[derive(serde::Serialize)]
pub struct Mismatch {
    /// The line of the expectation that is not met.
    pub line: Option<usize>,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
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

pub fn find_mismatches(case: &Case, observed: &Observed) -> Vec<Mismatch> {
    let expect = case.expect();
    let mut all = Vec::new();
    let mut add = |span: Span, mismatches: Vec<Mismatch>| {
        for mismatch in mismatches {
            all.push(Mismatch {
                line: Some(case.line(span.clone())),
                ..mismatch
            });
        }
    };
    if let Some(verdict) = &expect.verdict {
        let expected = verdict.get_ref().as_str();
        add(
            verdict.span(),
            compare_value("the verdict", expected, observed.verdict.as_str()),
        );
    }
    if let Some(exit) = &expect.exit {
        let expected = exit.get_ref().to_string();
        let actual = observed.exit.map_or("none".into(), |code| code.to_string());
        add(
            exit.span(),
            compare_value("the exit code", &expected, &actual),
        );
    }
    if let Some(hooks) = &expect.hooks {
        let expected = hooks.get_ref().to_string();
        let actual = observed.hooks.to_string();
        add(
            hooks.span(),
            compare_value("the number of hooks", &expected, &actual),
        );
    }
    for ((name, expected), actual) in expect.texts().into_iter().zip(&observed.texts) {
        if let Some(expected) = expected {
            add(
                expected.span(),
                compare_text(name, expected.get_ref(), actual),
            );
        }
    }
    for ((name, expected), actual) in expect.files.iter().zip(&observed.files) {
        add(
            name.span(),
            compare_file(name.get_ref(), expected, actual.as_deref()),
        );
    }
    all
}

fn compare_value(name: &str, expected: &str, actual: &str) -> Vec<Mismatch> {
    if expected == actual {
        return Vec::new();
    }
    vec![Mismatch::from_message(format!(
        "{name} is {actual}, not {expected}"
    ))]
}

fn compare_file(name: &str, expected: &TextExpectation, actual: Option<&str>) -> Vec<Mismatch> {
    match (expected, actual) {
        (TextExpectation::Present(false), None) | (TextExpectation::Present(true), Some(_)) => {
            Vec::new()
        }
        (TextExpectation::Present(false), Some(_)) => {
            vec![Mismatch::from_message(format!("{name} exists"))]
        }
        (_, None) => vec![Mismatch::from_message(format!("{name} does not exist"))],
        (_, Some(actual)) => compare_text(name, expected, actual),
    }
}

fn compare_text(name: &str, expected: &TextExpectation, actual: &str) -> Vec<Mismatch> {
    let mismatch = |what: String| Mismatch {
        actual: Some(actual.into()),
        ..Mismatch::from_message(format!("{name} {what}"))
    };
    let failure = |predicate: &TextPredicate| match predicate {
        TextPredicate::Contains(text) => {
            (!actual.contains(text)).then(|| format!("does not contain {text:?}"))
        }
        TextPredicate::Lacks(text) => actual.contains(text).then(|| format!("contains {text:?}")),
        TextPredicate::Matches(pattern) => {
            (!pattern.is_match(actual)).then(|| format!("does not match {pattern}"))
        }
        TextPredicate::Json(part) => {
            let is_contained =
                serde_json::from_str(actual).is_ok_and(|whole| json_contains(&whole, part));
            (!is_contained).then(|| format!("is not JSON with {part}"))
        }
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
        TextExpectation::All(predicates) => predicates
            .iter()
            .filter_map(failure)
            .map(mismatch)
            .collect(),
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
