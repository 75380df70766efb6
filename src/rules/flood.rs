//! Keeps the findings of one run few and short enough to hold in memory.

use std::rc::Rc;

use foldhash::HashMap;

use super::UNREAD_FILE;
use crate::finding::{Finding, Severity};

/// Past this many, each hook keeps only its gravest finding, so that a broken one is still known as broken.
const MAX_FINDINGS: usize = 2_000;
/// A sentence may quote a whole command.
const MAX_TEXT: usize = 1_000;

#[derive(Default)]
pub(super) struct Flood {
    /// The first finding that was left out.
    first: Option<Finding>,
    left_out: usize,
}

impl Flood {
    pub fn stem(&mut self, findings: &mut Vec<Finding>) {
        for finding in findings.iter_mut() {
            shorten(&mut finding.message);
            shorten(&mut finding.advice);
        }
        if findings.len() <= MAX_FINDINGS {
            return;
        }
        let key = |finding: &Finding| match &finding.hook {
            Some(hook) => (Rc::as_ptr(hook).addr(), 0),
            None => (
                finding.source.as_ref().map_or(0, |source| Rc::as_ptr(source).addr()),
                finding.place.span.start,
            ),
        };
        let mut gravest = HashMap::default();
        for finding in findings.iter() {
            let severity = gravest.entry(key(finding)).or_insert(finding.severity);
            *severity = finding.severity.max(*severity);
        }
        let mut seen = 0;
        findings.retain(|finding| {
            seen += 1;
            let is_gravest = gravest.get(&key(finding)) == Some(&finding.severity);
            if is_gravest {
                gravest.remove(&key(finding));
            }
            let is_kept = is_gravest || seen <= MAX_FINDINGS;
            if !is_kept {
                self.left_out += 1;
                self.first.get_or_insert_with(|| finding.clone());
            }
            is_kept
        });
        findings.shrink_to_fit();
    }

    /// Says how many were left out, if any were.
    pub fn finding(self) -> Option<Finding> {
        let message = format!(
            "{} more findings, from here on, are not shown: hookwright keeps {MAX_FINDINGS}, and then one for each hook.",
            self.left_out
        );
        let (advice, severity) =
            ("Deal with those that are shown, and run it again.".into(), Severity::Warning);
        Some(Finding { rule: UNREAD_FILE, severity, message, advice, repairs: Vec::new(), ..self.first? })
    }
}

/// Keeps the start and the end, which says what follows from the fault.
fn shorten(text: &mut String) {
    if text.len() > MAX_TEXT {
        let (start, end) =
            (text.floor_char_boundary(MAX_TEXT / 3), text.ceil_char_boundary(text.len() - MAX_TEXT / 3));
        *text = format!("{}...{}", &text[..start], &text[end..]);
    }
}
