//! Keeps the findings of one run few and short enough to hold in memory.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_syntax::document::Location;

use crate::model::{Finding, Severity};
use crate::rules::roster::UNREAD_FILE;

/// Past this many, each hook keeps only its gravest finding, so that a broken one is still known as broken.
const MAX_FINDINGS: usize = 2_000;
/// A sentence may quote a whole command.
const MAX_TEXT: usize = 1_000;

#[derive(Default)]
pub(super) struct FindingLimit {
    /// The first finding that was left out.
    first_omitted: Option<Finding>,
    omitted_count: usize,
}

impl FindingLimit {
    pub fn apply(&mut self, findings: &mut Vec<Finding>) {
        for finding in findings.iter_mut() {
            truncate_middle(&mut finding.message);
            truncate_middle(&mut finding.advice);
        }
        if findings.len() <= MAX_FINDINGS {
            return;
        }
        let key = |finding: &Finding| match &finding.hook {
            Some(hook) => (Rc::as_ptr(hook).addr(), 0),
            None => (
                finding
                    .file
                    .as_ref()
                    .map_or(0, |source| Rc::as_ptr(source).addr()),
                finding.location.span.start,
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
                self.omitted_count += 1;
                self.first_omitted.get_or_insert_with(|| finding.clone());
            }
            is_kept
        });
        findings.shrink_to_fit();
    }

    /// Says how many were left out, if any were.
    pub fn into_overflow_finding(self) -> Option<Finding> {
        let message = format!(
            "{} more findings, from here on, are not shown: hookwright keeps {MAX_FINDINGS}, and then one for each hook.",
            self.omitted_count
        );
        let (advice, severity) = (
            "Deal with those that are shown, and run it again.".into(),
            Severity::Warning,
        );
        Some(Finding {
            rule: UNREAD_FILE,
            severity,
            message,
            advice,
            repairs: Vec::new(),
            ..self.first_omitted?
        })
    }
}

/// Each finding holds the text of its script, to show a line of it. Where these texts are too much together, the
/// findings in the largest point at their file as a whole.
pub fn drop_largest_texts(findings: &mut [Finding]) {
    const MAX_BYTES: usize = 16 << 20;
    let is_in_script = |finding: &Finding| {
        finding
            .hook
            .as_ref()
            .is_some_and(|hook| !Rc::ptr_eq(&hook.document().text, &finding.location.text))
    };
    let key = |finding: &Finding| (finding.location.text.len(), finding.location.file.clone());
    let texts: BTreeSet<_> = findings
        .iter()
        .filter(|finding| is_in_script(finding))
        .map(key)
        .collect();
    let mut total = 0;
    let Some(first_dropped) = texts.into_iter().find(|(length, _)| {
        total += length;
        total > MAX_BYTES
    }) else {
        return;
    };
    for finding in findings {
        if is_in_script(finding) && key(finding) >= first_dropped {
            finding.location = Location::file(&finding.location.file);
        }
    }
}

/// Keeps the start and the end, which says what follows from the fault.
fn truncate_middle(text: &mut String) {
    if text.len() > MAX_TEXT {
        let (start, end) = (
            text.floor_char_boundary(MAX_TEXT / 3),
            text.ceil_char_boundary(text.len() - MAX_TEXT / 3),
        );
        *text = format!("{}...{}", &text[..start], &text[end..]);
    }
}
