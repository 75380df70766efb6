//! Reads a text that is one simple command, so that it can start with no shell. Anything in doubt is not simple.

mod command;
mod posix;
mod windows;

use hookwright_protocol::Dialect;

use crate::runtime::Environment;

pub(super) use command::DirectCommand;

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
