//! Cuts a string literal into its text and the parts that expand.

use poshtree::v2::{Node as Source, StringKind};

use crate::document::Span;

pub(super) enum StringPart<'a> {
    /// As it is written, and with its escapes undone.
    Text(Span, String),
    Expansion(&'a Source),
}

/// `written` includes the quotes, and starts at the offset `base`.
pub(super) fn string_parts<'a>(
    kind: StringKind,
    written: &str,
    base: usize,
    expansions: &'a [Source],
) -> Vec<StringPart<'a>> {
    let inside = match kind {
        StringKind::Single | StringKind::Double => {
            let first = written.chars().next().map_or(0, char::len_utf8);
            first..written.floor_char_boundary(written.len().saturating_sub(1))
        }
        _ => written.find('\n').map_or(0, |end| end + 1)..written.rfind('\n').unwrap_or_default(),
    };
    let text = |span: Span| {
        let text = unescape(kind, written.get(span.clone()).unwrap_or_default());
        StringPart::Text(base + span.start..base + span.end.max(span.start), text)
    };
    let mut parts = Vec::new();
    let mut done = inside.start;
    for expansion in expansions {
        parts.push(text(done..expansion.span.start.saturating_sub(base)));
        parts.push(StringPart::Expansion(expansion));
        done = expansion.span.end.saturating_sub(base);
    }
    parts.push(text(done..inside.end));
    parts
}

fn unescape(kind: StringKind, written: &str) -> String {
    let written = match kind {
        StringKind::Single => return written.replace("''", "'"),
        StringKind::HereSingle => return written.into(),
        StringKind::Double => written.replace("\"\"", "`\""),
        StringKind::HereDouble => written.into(),
    };
    let mut text = String::new();
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        text.push(match character {
            '`' => match characters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                other => other.unwrap_or('`'),
            },
            other => other,
        });
    }
    text
}
