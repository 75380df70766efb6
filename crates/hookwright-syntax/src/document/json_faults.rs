//! Finds the faults in hand-written JSON that have only one reading: comments, a last comma, Windows paths.
//!
//! The scanner of `jsonc-parser` cannot do this: it stops at the first lone backslash.

use super::limits::{MAX_DEPTH, MAX_JSON_VALUES};
use super::text_edit::{Span, TextEdit, apply_edits};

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
    /// About how many values the text has. The scan ends once there are too many.
    pub value_count: usize,
}

/// A text with more faults than this is not repaired.
const MAX_FAULTS: usize = 5_000;
const COMMENT_CAUSE: &str = "JSON allows no comments";

pub(super) fn scan_json(text: &str) -> JsonScan {
    let bytes = text.as_bytes();
    let mut scan = JsonScan::default();
    let mut offset = 0;
    let mut depth = 0_usize;
    let mut open_comma = None;
    while let Some(&byte) = bytes.get(offset) {
        let mut end = offset + 1;
        match (byte, bytes.get(end)) {
            (b'/', Some(b'/')) => {
                end = text[offset..]
                    .find(['\r', '\n'])
                    .map_or(text.len(), |length| offset + length);
                scan.faults.push(JsonFault::comment(text, offset..end));
            }
            (b'/', Some(b'*')) => {
                let Some(length) = text[offset + 2..].find("*/") else {
                    break;
                };
                end = offset + length + 4;
                scan.faults.push(JsonFault::comment(text, offset..end));
            }
            (b' ' | b'\t' | b'\r' | b'\n', _) => {}
            (b',', _) => {
                open_comma = Some(offset);
                scan.value_count += 1;
            }
            (b'}' | b']', _) => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = open_comma.take() {
                    let cause = "JSON allows no comma after the last item";
                    scan.faults
                        .push(JsonFault::repaired_by_removal(comma..comma + 1, cause));
                }
            }
            _ => {
                open_comma = None;
                if byte == b'"' {
                    end = string_end(bytes, offset);
                    scan.faults
                        .extend(unescaped_backslashes(bytes, offset + 1..end));
                } else if matches!(byte, b'{' | b'[') {
                    depth += 1;
                    scan.value_count += 1;
                    if depth > MAX_DEPTH {
                        scan.too_deep_at.get_or_insert(offset);
                    }
                }
            }
        }
        scan.faults.truncate(MAX_FAULTS);
        if scan.value_count > MAX_JSON_VALUES {
            break;
        }
        offset = end;
    }
    scan.faults.sort_by_key(|fault| fault.span.start);
    scan
}

/// The text with spaces for its comments, so that every offset and line stays where it is.
pub(super) fn without_comments(text: &str) -> String {
    let blank = |fault: &JsonFault| {
        let spaces = text[fault.span.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        TextEdit::replace(fault.span.clone(), spaces.collect::<String>())
    };
    let blanks: Vec<_> = scan_json(text)
        .faults
        .iter()
        .filter(|fault| fault.cause == COMMENT_CAUSE)
        .map(blank)
        .collect();
    apply_edits(text, &blanks).unwrap_or_else(|| text.into())
}

/// The offset after the string whose opening quote is at `start`.
pub(super) fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut offset = start + 1;
    while offset < bytes.len() && bytes[offset] != b'"' {
        offset += if bytes[offset] == b'\\' { 2 } else { 1 };
    }
    (offset + 1).min(bytes.len())
}

/// The lone backslashes of a string that holds an invalid escape.
///
/// Whoever wrote `\U` meant a backslash, so the `\n` of `C:\Users\nina` is one too. That holds only in a
/// string with no doubled backslash: its writer knew the rule, and a `\n` there may be meant.
fn unescaped_backslashes(bytes: &[u8], content: Span) -> Vec<JsonFault> {
    let mut invalid = Vec::new();
    let mut ambiguous = Vec::new();
    let mut has_doubled_backslash = false;
    let mut offset = content.start;
    while offset + 1 < content.end && invalid.len() + ambiguous.len() <= MAX_FAULTS {
        if bytes[offset] == b'\\' {
            let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
            match bytes[offset + 1] {
                b'\\' => has_doubled_backslash = true,
                b'"' | b'/' => {}
                b'u' if bytes.get(offset + 2..offset + 6).is_some_and(is_hex) => {}
                b'b' | b'f' | b'n' | b'r' | b't' => ambiguous.push(offset),
                _ => invalid.push(offset),
            }
            offset += 1;
        }
        offset += 1;
    }
    if offset + 1 < content.end {
        return Vec::new();
    }
    let is_path = |offset: &usize| continues_path(&bytes[content.start..*offset]);
    let is_certain =
        ambiguous.is_empty() || (!has_doubled_backslash && ambiguous.iter().all(is_path));
    if invalid.is_empty() || !is_certain {
        return Vec::new();
    }
    let cause = "in JSON a backslash must be written twice";
    let fault = |offset| JsonFault {
        span: offset..offset + 1,
        cause,
        repair: TextEdit::replace(offset..offset + 1, r"\\"),
        filler: '/',
    };
    invalid.into_iter().chain(ambiguous).map(fault).collect()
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
