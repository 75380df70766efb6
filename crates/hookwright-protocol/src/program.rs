//! The name of a program, however its path is spelt.

use std::borrow::Cow;

/// A program's name in lower case, without its folder (either slash) and `.exe`.
pub fn program_name(program: &str) -> Cow<'_, str> {
    let name = &program[program
        .bytes()
        .rposition(|byte| matches!(byte, b'/' | b'\\'))
        .map_or(0, |at| at + 1)..];
    let parts = name.split_at_checked(name.len().saturating_sub(".exe".len()));
    let name = parts
        .filter(|(_, ending)| ending.eq_ignore_ascii_case(".exe"))
        .map_or(name, |(stem, _)| stem);
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// The first word of a command line, without its quotes, as a host looks at it before any shell does.
pub fn first_word(text: &str) -> &str {
    let text = text.trim_start();
    for quote in ['"', '\''] {
        if let Some((word, _)) = text
            .strip_prefix(quote)
            .and_then(|rest| rest.split_once(quote))
        {
            return word;
        }
    }
    text.split_whitespace().next().unwrap_or_default()
}
