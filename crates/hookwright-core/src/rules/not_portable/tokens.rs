//! Cuts a script in any of the languages into words, strings and signs. It is enough to see what stands next to what.

use hookwright_syntax::document::Span;

use crate::analysis::behaviour::SourceLanguage;

pub(super) struct Token<'a> {
    /// A word, a string with its quotes, or one sign. A line end is `\n`.
    pub text: &'a str,
    pub span: Span,
    /// Whether the innermost bracket around it is round or square.
    pub is_in_brackets: bool,
}

impl Token<'_> {
    pub fn is_string(&self) -> bool {
        self.text.starts_with(is_quote)
    }

    pub fn ends_statement(&self) -> bool {
        matches!(self.text, "\n" | ";") && !self.is_in_brackets
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '`')
}

/// Comments are left out. A string ends with its line at the latest, so that a stray quote hides no more than that.
pub(super) fn tokenise(source: &str, language: SourceLanguage) -> Vec<Token<'_>> {
    let comment = if language == SourceLanguage::JavaScript {
        "//"
    } else {
        "#"
    };
    let mut tokens = Vec::new();
    let mut open_brackets = Vec::new();
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let follows_blank = start == 0 || source[..start].ends_with(char::is_whitespace);
        let is_comment = follows_blank && rest.starts_with(comment);
        let length = match first {
            _ if is_comment => rest.find('\n').unwrap_or(rest.len()),
            _ if is_quote(first) => string_length(rest, first),
            _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => first.len_utf8(),
        };
        match (first, open_brackets.last()) {
            ('(' | '[' | '{', _) => open_brackets.push(first),
            (')', Some('(')) | (']', Some('[')) | ('}', Some('{')) => {
                open_brackets.pop();
            }
            _ => {}
        }
        if !is_comment && (first == '\n' || !first.is_whitespace()) {
            tokens.push(Token {
                text: &rest[..length],
                span: start..start + length,
                is_in_brackets: matches!(open_brackets.last(), Some('(' | '[')),
            });
        }
        start += length;
    }
    tokens
}

fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (index, character) in text.char_indices().skip(1) {
        if character == '\n' {
            return index;
        }
        if character == quote && !is_escaped {
            return index + 1;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    text.len()
}
