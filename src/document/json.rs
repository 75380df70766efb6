//! Reads JSON: `serde_json` judges it as strictly as the hosts do, and says where it fails.

use std::cell::LazyCell;

use serde::de::IgnoredAny;

use super::json_tree::tree;
use super::{Flaw, MAX_DEPTH, Node, apply, mend};

pub(super) fn parse(text: &str) -> (Option<Node>, Option<Flaw>) {
    let survey = LazyCell::new(|| mend::survey(text));
    let may_be_deep = memchr::memchr2_iter(b'{', b'[', text.as_bytes())
        .nth(MAX_DEPTH)
        .is_some();
    if let Some(at) = may_be_deep.then(|| survey.too_deep_at).flatten() {
        let cause = format!("it is nested more than {MAX_DEPTH} levels deep");
        return (
            None,
            Some(Flaw {
                span: at..at + 1,
                cause,
                mends: Vec::new(),
            }),
        );
    }
    let Err(error) = serde_json::from_str::<IgnoredAny>(text) else {
        return match tree(text) {
            Ok(root) => (Some(root), None),
            Err(flaw) => (None, Some(flaw)),
        };
    };
    let (mends, blanks): (Vec<_>, Vec<_>) = survey
        .slips
        .iter()
        .map(|s| (s.mend.clone(), s.blank()))
        .unzip();
    let is_valid = |text: &String| serde_json::from_str::<IgnoredAny>(text).is_ok();
    // Blanking the slips keeps every offset, so the tree's spans fit the text as it is on disk.
    let blanked = apply(text, &blanks).unwrap_or_default();
    match survey
        .slips
        .first()
        .filter(|_| apply(text, &mends).is_some_and(|mended| is_valid(&mended)))
    {
        Some(first) => {
            let flaw = Flaw {
                span: first.span.clone(),
                cause: first.cause.into(),
                mends,
            };
            (
                is_valid(&blanked).then(|| tree(&blanked).ok()).flatten(),
                Some(flaw),
            )
        }
        None => {
            let error = serde_json::from_str::<IgnoredAny>(&blanked)
                .err()
                .unwrap_or(error);
            (None, Some(unmendable(text, &error)))
        }
    }
}

fn unmendable(text: &str, error: &serde_json::Error) -> Flaw {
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
    Flaw {
        span: at..text.ceil_char_boundary(at + 1),
        cause,
        mends: Vec::new(),
    }
}
