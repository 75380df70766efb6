//! Undoes a repair in a hooks file that somebody has edited since: hook by hook, keeping their edits.

use std::path::Path;

use super::error::UndoError;
use super::handler_diff::HandlerDiff;
use crate::fs::parse_document;
use crate::repair::handlers::{find_handlers, match_handlers, parse_leniently};

/// The bytes of `now` without the repair that made `after` of `before`, and what kind of change is left, if one is.
pub(super) fn undo_fields(
    path: &Path,
    before: &[u8],
    after: &[u8],
    now: &[u8],
) -> Result<(Vec<u8>, Option<&'static str>), UndoError> {
    let old = parse_leniently(path, before);
    let new = parse_leniently(path, after);
    let present = parse_leniently(path, now);
    if present.root.is_none() {
        return Err(UndoError::unparsable(&present));
    }
    let repair = HandlerDiff {
        before: find_handlers(&old),
        after: find_handlers(&new),
    };
    let undone = repair.undo(path, now).ok_or(UndoError::LossyEdit)?;

    // Where none of its hooks is left, the file has been replaced, and nothing of the repair is in it.
    let result = parse_leniently(path, &undone);
    let left = find_handlers(&result);
    let as_before = match_handlers(&repair.before, &left);
    let as_after = match_handlers(&repair.after, &left);
    if !repair.after.is_empty() && as_before.iter().chain(&as_after).all(Option::is_none) {
        return Ok((undone, None));
    }
    let has_syntax_error = |bytes| parse_document(path, bytes).syntax_error.is_some();
    let is_reshaped = repair
        .pairs()
        .any(|(_, before, after)| before.key_path != after.key_path);
    let keeps_shape = repair.pairs().any(|(index, before, after)| {
        before.key_path != after.key_path
            && as_after[index]
                .or(as_before[index])
                .is_some_and(|found| left[found].key_path == after.key_path)
    });
    let is_all_in_fields = || {
        repair
            .undo(path, after)
            .is_some_and(|bytes| parse_leniently(path, &bytes).root == old.root)
    };
    let rest = if old.encoding != new.encoding && present.encoding == new.encoding {
        Some("encoding")
    } else if has_crlf(old.text.as_bytes())
        && !has_crlf(new.text.as_bytes())
        && !has_crlf(present.text.as_bytes())
    {
        Some("line ends")
    } else if has_syntax_error(before) && !has_syntax_error(after) && !has_syntax_error(now) {
        Some("syntax")
    } else if keeps_shape || (!is_reshaped && !is_all_in_fields()) {
        Some("structure")
    } else {
        None
    };
    Ok((undone, rest))
}

/// Whether a file can hold hooks, whose repairs can be undone one by one.
pub fn can_undo_by_field(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("json") || extension.eq_ignore_ascii_case("md")
    })
}

pub(super) fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}
