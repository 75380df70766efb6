//! Quotes a word for a shell.

use crate::Dialect;

/// `word` as a shell of this dialect must be given it.
pub fn quote(word: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Sh | Dialect::Bash => posix_quote(word),
        Dialect::Pwsh => format!("'{}'", word.replace('\'', "''")),
        Dialect::Cmd => format!("\"{word}\""),
    }
}

/// `word` as a POSIX shell must be given it.
pub fn posix_quote(word: &str) -> String {
    if !word.is_empty() && has_only_letters_digits_and(word, "/._-+:@") {
        word.to_owned()
    } else {
        in_single_quotes(word)
    }
}

/// The text that a host pastes for a [`crate::Pasting::Quoted`] variable. The choice of quotes is that of Gemini CLI
/// 0.72.0, since it shows wherever the author has put quotes around the name too.
pub fn quote_pasted_value(value: &str, dialect: Dialect) -> String {
    if dialect == Dialect::Pwsh {
        if has_only_letters_digits_and(value, "-_.") {
            return value.to_owned();
        }
        return quote(value, dialect);
    }
    let has_apostrophe = value.contains('\'');
    if has_apostrophe && !value.contains('!') {
        format!("\"{}\"", with_backslashes(value, "\"\\$`"))
    } else if has_apostrophe || value.contains(|c: char| c.is_whitespace() || c == '"' || c == '\\')
    {
        in_single_quotes(value)
    } else {
        with_backslashes(value, "#!$&()*,:;<=>?@[]^`{|}~")
    }
}

fn has_only_letters_digits_and(word: &str, others: &str) -> bool {
    word.chars()
        .all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn in_single_quotes(word: &str) -> String {
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}

fn with_backslashes(value: &str, special: &str) -> String {
    let mut escaped = String::new();
    for c in value.chars() {
        if special.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
