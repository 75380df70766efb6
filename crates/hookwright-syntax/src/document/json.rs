//! Reads JSON: `serde_json` judges it as strictly as the hosts do, and says where it fails.

use std::cell::LazyCell;

use serde::de::IgnoredAny;

use super::json_tree::build_tree;
use super::{MAX_DEPTH, Node, SyntaxError, apply_edits, json_faults};

pub(super) fn parse(text: &str) -> (Option<Node>, Option<SyntaxError>) {
    let survey = LazyCell::new(|| json_faults::scan_json(text));
    let may_be_deep = memchr::memchr2_iter(b'{', b'[', text.as_bytes())
        .nth(MAX_DEPTH)
        .is_some();
    if let Some(at) = may_be_deep.then(|| survey.too_deep_at).flatten() {
        let cause = format!("it is nested more than {MAX_DEPTH} levels deep");
        return (
            None,
            Some(SyntaxError {
                span: at..at + 1,
                cause,
                repair_edits: Vec::new(),
            }),
        );
    }
    let Err(error) = serde_json::from_str::<IgnoredAny>(text) else {
        return match build_tree(text) {
            Ok(root) => (Some(root), None),
            Err(flaw) => (None, Some(flaw)),
        };
    };
    let (mends, blanks): (Vec<_>, Vec<_>) = survey
        .faults
        .iter()
        .map(|s| (s.repair.clone(), s.same_length_placeholder()))
        .unzip();
    let is_valid = |text: &String| serde_json::from_str::<IgnoredAny>(text).is_ok();
    // Blanking the slips keeps every offset, so the tree's spans fit the text as it is on disk.
    let blanked = apply_edits(text, &blanks).unwrap_or_default();
    match survey
        .faults
        .first()
        .filter(|_| apply_edits(text, &mends).is_some_and(|mended| is_valid(&mended)))
    {
        Some(first) => {
            let flaw = SyntaxError {
                span: first.span.clone(),
                cause: first.cause.into(),
                repair_edits: mends,
            };
            (
                is_valid(&blanked)
                    .then(|| build_tree(&blanked).ok())
                    .flatten(),
                Some(flaw),
            )
        }
        None => {
            let error = serde_json::from_str::<IgnoredAny>(&blanked)
                .err()
                .unwrap_or(error);
            (None, Some(unrepairable_syntax_error(text, &error)))
        }
    }
}

fn unrepairable_syntax_error(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        _ if text.trim().is_empty() => "it is empty".into(),
        _ if error.is_eof() => "it ends too early, as if it was cut off".into(),
        Some((cause, _)) => cause.into(),
        None => message,
    };
    SyntaxError {
        span: at..text.ceil_char_boundary(at + 1),
        cause,
        repair_edits: Vec::new(),
    }
}
