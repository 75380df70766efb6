//! Reads a text that is one simple command, so that it can start with no shell. Anything in doubt is not simple.

mod posix;
mod windows;

use hookwright_protocol::Dialect;

use crate::runtime::Environment;

/// The variables and words that the shell would have made of a text.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct DirectCommand {
    pub variables: Vec<(String, String)>,
    pub words: Vec<String>,
    /// How many bytes at the end of the text the words take.
    pub length_of_words: usize,
}

pub(super) fn parse(
    text: &str,
    dialect: Dialect,
    environment: &Environment,
) -> Option<DirectCommand> {
    let text = trimmed(text);
    let simple = if dialect.is_posix() {
        posix::parse(text, environment)
    } else {
        windows::parse(text, dialect, environment)
    };
    simple.filter(|simple| {
        simple
            .words
            .first()
            .is_some_and(|program| !program.is_empty())
    })
}

pub(super) fn trimmed(text: &str) -> &str {
    text.trim_matches([' ', '\t', '\n'])
}

/// Whether the launcher would start `text` with no shell, and so choose its runtime without `--needs`.
pub fn is_simple(text: &str, dialect: Dialect, environment: &Environment) -> bool {
    parse(text, dialect, environment).is_some()
}

/// Splits the name of a variable off the front of `text`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let length = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    (length > 0 && !text.starts_with(|c: char| c.is_ascii_digit())).then(|| text.split_at(length))
}
