//! Writes what happened into a case, and keeps its comments, its encoding and its line ends.

use anyhow::{Context, Result};
use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::repair::AtomicWriter;
use hookwright_run::runtime::mode;
use hookwright_syntax::encoding::Encoding;
use toml_edit::{DocumentMut, Item, Value};

use super::expect::TextExpectation;
use super::file::Case;
use super::observed::Observed;

/// Rewrites each exact expectation, and gives a case that has none its verdict, exit code, stdout and stderr.
/// Patterns stay as they are, since only their author knows what they stand for. Says whether the file changed.
pub fn update(case: &mut Case, observed: &Observed) -> Result<bool> {
    if case.is_bare_json() {
        return Ok(false);
    }
    let mut document: DocumentMut = case.text.parse()?;
    let expect = case.expect();
    let table = document.entry("expect").or_insert(toml_edit::table());
    let is_new = expect.is_empty();
    if is_new || expect.verdict.is_some() {
        set_keeping_comments(&mut table["verdict"], observed.verdict.as_str());
    }
    if let Some(code) = observed.exit
        && (is_new || expect.exit.is_some() || is_failure(code, observed.verdict))
    {
        set_keeping_comments(&mut table["exit"], i64::from(code));
    }
    if expect.hooks.is_some() || (is_new && observed.hooks == 0) {
        set_keeping_comments(&mut table["hooks"], observed.hooks as i64);
    }
    for ((name, expected), actual) in expect.texts().into_iter().zip(&observed.texts) {
        let is_usual = is_new && observed.hooks > 0 && name.starts_with("std");
        if is_usual
            || expected.is_some_and(|text| matches!(text.get_ref(), TextExpectation::Exactly(_)))
        {
            set_keeping_comments(&mut table[name], actual.as_str());
        }
    }
    for ((name, expected), actual) in expect.files.iter().zip(&observed.files) {
        let item = &mut table["files"][name.get_ref()];
        match (expected, actual) {
            (TextExpectation::Exactly(_), Some(text)) => set_keeping_comments(item, text.as_str()),
            (TextExpectation::Exactly(_) | TextExpectation::Present(_), _) => {
                set_keeping_comments(item, actual.is_some())
            }
            (TextExpectation::All(_), _) => {}
        }
    }
    let text = document.to_string();
    if text.trim_end() == case.text.trim_end() {
        return Ok(false);
    }
    save(case, &text).with_context(|| format!("cannot write {}", case.path.display()))?;
    case.reload(text)?;
    Ok(true)
}

fn is_failure(exit_code: i32, verdict: Verdict) -> bool {
    exit_code != 0 && verdict == Verdict::Pass
}

fn set_keeping_comments(item: &mut Item, value: impl Into<Value>) {
    let mut value = value.into();
    if let Some(old) = item.as_value() {
        if (old.as_str(), old.as_integer(), old.as_bool())
            == (value.as_str(), value.as_integer(), value.as_bool())
        {
            return;
        }
        *value.decor_mut() = old.decor().clone();
    }
    *item = value.into();
}

fn save(case: &Case, text: &str) -> Result<()> {
    let path = dunce::canonicalize(&case.path)?;
    let old = std::fs::read(&path)?;
    let encoding = Encoding::detect(&old);
    let (old_text, is_lossless) = encoding.decode(&old);
    anyhow::ensure!(is_lossless, "it is not valid UTF-8");
    let text = if old_text.contains("\r\n") {
        text.replace('\n', "\r\n")
    } else {
        text.into()
    };
    anyhow::ensure!(
        old_text.replace("\r\n", "\n") == case.text,
        "it was edited while the cases ran"
    );
    Ok(AtomicWriter::default().replace(
        &path,
        &encoding.encode(&text),
        mode(&path.metadata()?),
        &|| true,
    )?)
}
