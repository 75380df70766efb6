//! Finds the slips in hand-written JSON that have only one reading: comments, a last comma, Windows paths.
//!
//! The scanner of `jsonc-parser` cannot do this: it stops at the first lone backslash.

use super::limits::MAX_JSON_VALUES;
use super::{MAX_DEPTH, Span, TextEdit, apply_edits};

pub(super) struct JsonFault {
    pub span: Span,
    pub cause: &'static str,
    pub repair: TextEdit,
    filler: char,
}

impl JsonFault {
    /// A stand-in of the same length that parses.
    pub fn same_length_placeholder(&self) -> TextEdit {
        TextEdit::replace(
            self.span.clone(),
            self.filler.to_string().repeat(self.span.len()),
        )
    }

    fn repaired_by_removal(span: Span, cause: &'static str) -> Self {
        Self {
            repair: TextEdit::remove(span.clone()),
            span,
            cause,
            filler: ' ',
        }
    }

    /// The blanks before a comment go with it, and so does a line that holds nothing else.
    fn comment(text: &str, span: Span) -> Self {
        let before = text[..span.start].trim_end_matches([' ', '\t']);
        let after = text[span.end..].trim_start_matches([' ', '\t', '\r']);
        let removed = match after.strip_prefix('\n') {
            _ if !before.is_empty() && !before.ends_with('\n') => before.len()..span.end,
            Some(next_line) => before.len()..text.len() - next_line.len(),
            None => span.clone(),
        };
        Self {
            repair: TextEdit::remove(removed),
            ..Self::repaired_by_removal(span, COMMENT_CAUSE)
        }
    }
}

#[derive(Default)]
pub(super) struct JsonScan {
    pub faults: Vec<JsonFault>,
    pub too_deep_at: Option<usize>,
    /// About how many the text has. The survey ends where they are too many.
    pub value_count: usize,
}

/// A text with more than these is left to its author.
const MAX_FAULTS: usize = 5_000;
const COMMENT_CAUSE: &str = "JSON allows no comments";

pub(super) fn scan_json(text: &str) -> JsonScan {
    let (bytes, mut survey) = (text.as_bytes(), JsonScan::default());
    let (mut at, mut depth, mut open_comma) = (0, 0_usize, None);
    while let Some(&byte) = bytes.get(at) {
        let mut end = at + 1;
        match (byte, bytes.get(end)) {
            (b'/', Some(b'/')) => {
                end = text[at..]
                    .find(['\r', '\n'])
                    .map_or(text.len(), |length| at + length);
                survey.faults.push(JsonFault::comment(text, at..end));
            }
            (b'/', Some(b'*')) => {
                let Some(length) = text[at + 2..].find("*/") else {
                    break;
                };
                end = at + length + 4;
                survey.faults.push(JsonFault::comment(text, at..end));
            }
            (b' ' | b'\t' | b'\r' | b'\n', _) => {}
            (b',', _) => (open_comma, survey.value_count) = (Some(at), survey.value_count + 1),
            (b'}' | b']', _) => {
                depth = depth.saturating_sub(1);
                let cause = "JSON allows no comma after the last item";
                survey.faults.extend(
                    open_comma
                        .take()
                        .map(|comma| JsonFault::repaired_by_removal(comma..comma + 1, cause)),
                );
            }
            _ => {
                open_comma = None;
                if byte == b'"' {
                    end = string_end(bytes, at);
                    survey
                        .faults
                        .extend(unescaped_backslashes(bytes, at + 1..end));
                } else if matches!(byte, b'{' | b'[') {
                    depth += 1;
                    survey.value_count += 1;
                    survey.too_deep_at = survey.too_deep_at.or((depth > MAX_DEPTH).then_some(at));
                }
            }
        }
        survey.faults.truncate(MAX_FAULTS);
        if survey.value_count > MAX_JSON_VALUES {
            break;
        }
        at = end;
    }
    survey.faults.sort_by_key(|slip| slip.span.start);
    survey
}

/// The text with spaces for its comments, so that every offset and line stays where it is.
pub(super) fn without_comments(text: &str) -> String {
    let blank = |slip: &JsonFault| {
        let spaces = text[slip.span.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        TextEdit::replace(slip.span.clone(), spaces.collect::<String>())
    };
    let blanks: Vec<_> = scan_json(text)
        .faults
        .iter()
        .filter(|slip| slip.cause == COMMENT_CAUSE)
        .map(blank)
        .collect();
    apply_edits(text, &blanks).unwrap_or_else(|| text.into())
}

/// The offset after the string whose opening quote is at `start`.
pub(super) fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < bytes.len() && bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(bytes.len())
}

/// The lone backslashes of a string that holds an invalid escape.
///
/// Whoever wrote `\U` meant a backslash, so the `\n` of `C:\Users\nina` is one too. That holds only in a
/// string with no doubled backslash: its writer knew the rule, and a `\n` there may be meant.
fn unescaped_backslashes(bytes: &[u8], content: Span) -> Vec<JsonFault> {
    let (mut invalid, mut doubtful, mut knows_the_rule) = (Vec::new(), Vec::new(), false);
    let mut at = content.start;
    while at + 1 < content.end && invalid.len() + doubtful.len() <= MAX_FAULTS {
        if bytes[at] == b'\\' {
            let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
            match bytes[at + 1] {
                b'\\' => knows_the_rule = true,
                b'"' | b'/' => {}
                b'u' if bytes.get(at + 2..at + 6).is_some_and(is_hex) => {}
                b'b' | b'f' | b'n' | b'r' | b't' => doubtful.push(at),
                _ => invalid.push(at),
            }
            at += 1;
        }
        at += 1;
    }
    if at + 1 < content.end {
        return Vec::new();
    }
    let is_path = |at: &usize| continues_path(&bytes[content.start..*at]);
    let is_certain = doubtful.is_empty() || (!knows_the_rule && doubtful.iter().all(is_path));
    if invalid.is_empty() || !is_certain {
        return Vec::new();
    }
    let cause = "in JSON a backslash must be written twice";
    let slip = |at| JsonFault {
        span: at..at + 1,
        cause,
        repair: TextEdit::replace(at..at + 1, r"\\"),
        filler: '/',
    };
    invalid.into_iter().chain(doubtful).map(slip).collect()
}

/// Whether what follows `before` continues a path that began with a drive, a variable or a dot.
fn continues_path(before: &[u8]) -> bool {
    const LONGEST_PATH: usize = 260;
    let near = &before[before.len().saturating_sub(LONGEST_PATH)..];
    let quoted = near
        .rsplit(|byte| matches!(byte, b'\'' | b';' | b'|' | b'&'))
        .next()
        .unwrap_or(near);
    let starts = |pair: &[u8]| matches!(pair, [b':' | b'}' | b'%' | b'.', b'\\']);
    matches!(quoted.last(), Some(b':' | b'}' | b'%' | b'.')) || quoted.windows(2).any(starts)
}
