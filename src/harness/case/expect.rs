//! The `[expect]` table of a case.

use std::collections::BTreeMap;

use hookwright_core::hosts::runtime::{SessionDirs, Verdict};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_spanned::Spanned;

use super::observed::read_session_file;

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

#[derive(Debug, thiserror::Error)]
pub(super) enum ExpectationError {
    #[error("expected text, true, false, or a table with `contains`, `lacks`, `matches` or `json`")]
    UnknownForm,
    #[error(transparent)]
    Pattern(#[from] regex::Error),
}

impl TryFrom<Value> for TextExpectation {
    type Error = ExpectationError;

    fn try_from(value: Value) -> Result<Self, ExpectationError> {
        let table = match value {
            Value::String(text) => return Ok(Self::Exactly(text)),
            Value::Bool(is_present) => return Ok(Self::Present(is_present)),
            Value::Object(table) if !table.is_empty() => table,
            _ => return Err(ExpectationError::UnknownForm),
        };
        let mut predicates = Vec::new();
        for (key, value) in &table {
            match value.as_array() {
                Some(items) if !items.is_empty() && key != "json" => {
                    for item in items {
                        predicates.push(TextPredicate::parse(key, item)?);
                    }
                }
                _ => predicates.push(TextPredicate::parse(key, value)?),
            }
        }
        Ok(Self::All(predicates))
    }
}

impl TextPredicate {
    fn parse(key: &str, value: &Value) -> Result<Self, ExpectationError> {
        match (key, value.as_str()) {
            ("contains", Some(text)) => Ok(Self::Contains(text.into())),
            ("lacks", Some(text)) => Ok(Self::Lacks(text.into())),
            ("matches", Some(pattern)) => Ok(Self::Matches(Regex::new(pattern)?)),
            ("json", _) => Ok(Self::Json(value.clone())),
            _ => Err(ExpectationError::UnknownForm),
        }
    }
}

impl Expect {
    /// Each text's key and expectation, in the order of `Observed::texts`.
    pub(super) fn texts(&self) -> [(&'static str, Option<&Spanned<TextExpectation>>); 4] {
        [
            ("stdout", self.stdout.as_ref()),
            ("stderr", self.stderr.as_ref()),
            ("model_sees", self.model_sees.as_ref()),
            ("user_sees", self.user_sees.as_ref()),
        ]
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

    /// Reads each file of which something is expected. Call it before the session's folders are removed.
    pub fn read_files(&self, dirs: &SessionDirs) -> Vec<Option<String>> {
        self.files
            .keys()
            .map(|name| read_session_file(name.get_ref(), dirs))
            .collect()
    }
}
