//! Reads JSON. `serde_json` judges it strictly, and says where it fails.

use std::cell::LazyCell;

use serde::de::IgnoredAny;

use super::json_faults::{self, JsonFault};
use super::json_tree::build_tree;
use super::limits::MAX_DEPTH;
use super::node::Node;
use super::syntax::SyntaxError;
use super::text_edit::apply_edits;

pub(super) fn parse(text: &str) -> (Option<Node>, Option<SyntaxError>) {
    let scan = LazyCell::new(|| json_faults::scan_json(text));
    let may_be_deep = memchr::memchr2_iter(b'{', b'[', text.as_bytes())
        .nth(MAX_DEPTH)
        .is_some();
    if may_be_deep && let Some(offset) = scan.too_deep_at {
        let cause = format!("it is nested more than {MAX_DEPTH} levels deep");
        return (None, Some(SyntaxError::new(offset..offset + 1, cause)));
    }
    if let Err(error) = validate(text) {
        return parse_invalid(text, &scan.faults, error);
    }
    match build_tree(text) {
        Ok(root) => (Some(root), None),
        Err(error) => (None, Some(error)),
    }
}

fn validate(text: &str) -> serde_json::Result<IgnoredAny> {
    serde_json::from_str(text)
}

/// Gives a tree and the edits of a repair if `faults` are all that is wrong with the text.
fn parse_invalid(
    text: &str,
    faults: &[JsonFault],
    error: serde_json::Error,
) -> (Option<Node>, Option<SyntaxError>) {
    let repair_edits: Vec<_> = faults.iter().map(|fault| fault.repair.clone()).collect();
    // Blanking the faults keeps every offset, so the tree's spans fit the text as it is on disk.
    let blanks: Vec<_> = faults
        .iter()
        .map(JsonFault::same_length_placeholder)
        .collect();
    let blanked = apply_edits(text, &blanks).unwrap_or_default();
    if let Some(first) = faults.first()
        && apply_edits(text, &repair_edits).is_some_and(|repaired| validate(&repaired).is_ok())
    {
        let root = match validate(&blanked) {
            Ok(_) => build_tree(&blanked).ok(),
            Err(_) => None,
        };
        let error = SyntaxError {
            span: first.span.clone(),
            cause: first.cause.into(),
            repair_edits,
        };
        return (root, Some(error));
    }
    let error = validate(&blanked).err().unwrap_or(error);
    (None, Some(unrepairable_syntax_error(text, &error)))
}

fn unrepairable_syntax_error(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        _ if text.trim().is_empty() => "it is empty".into(),
        _ if error.is_eof() => "it ends too early, as if it was cut off".into(),
        Some((cause, _)) => cause.into(),
        None => message,
    };
    SyntaxError::new(offset..text.ceil_char_boundary(offset + 1), cause)
}
