//! Keeps the findings of one run few and small enough to hold in memory, with a share of its own for each file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

use crate::model::{Finding, Severity};
use crate::rules::roster::UNREAD_FILE;

/// Past this many in one file, each hook keeps only its gravest finding, so that a broken one is still known as broken.
const MAX_PER_FILE: usize = 2_000;
/// Past this many in all, every file's share is halved until they fit. So the files with the most lose theirs first.
const MAX_PER_HOST: usize = 20_000;
/// A sentence may quote a whole command.
const MAX_TEXT: usize = 1_000;

pub(super) struct FindingLimit {
    per_file: usize,
    omitted: BTreeMap<PathBuf, Omitted>,
}

/// The findings of one file that were left out.
struct Omitted {
    first: Finding,
    count: usize,
}

impl FindingLimit {
    pub fn new() -> Self {
        Self {
            per_file: MAX_PER_FILE,
            omitted: BTreeMap::new(),
        }
    }

    /// Moves the `new` findings to those that are `kept`, and leaves out what is too much.
    pub fn add(&mut self, kept: &mut Vec<Finding>, new: Vec<Finding>) {
        if new.is_empty() {
            return;
        }
        kept.extend(new.into_iter().map(shrink));
        self.trim(kept);
        // The findings about no hook are never left out. The limits on reading a file bound them.
        while self.per_file > 0
            && kept.iter().filter(|finding| finding.hook.is_some()).count() > MAX_PER_HOST
        {
            self.per_file /= 2;
            self.trim(kept);
        }
    }

    fn trim(&mut self, findings: &mut Vec<Finding>) {
        if findings.len() <= self.per_file {
            return;
        }
        let is_kept = select(findings, self.per_file);
        for (finding, is_kept) in std::mem::take(findings).into_iter().zip(is_kept) {
            if is_kept {
                findings.push(finding);
            } else {
                self.omit(finding);
            }
        }
    }

    fn omit(&mut self, finding: Finding) {
        let omitted = self
            .omitted
            .entry(finding.location.file.clone())
            .or_insert_with(|| Omitted {
                first: finding.clone(),
                count: 0,
            });
        omitted.count += 1;
        if position(&finding) < position(&omitted.first) {
            omitted.first = finding;
        }
    }

    /// For each file that has lost findings, one that says how many.
    pub fn into_overflow_findings(self) -> impl Iterator<Item = Finding> {
        let per_file = self.per_file;
        self.omitted.into_values().map(move |Omitted { first, count }| {
            let message = format!(
                "{count} more findings, from here on, are not shown: hookwright keeps {per_file} for a file, and then one for each hook."
            );
            Finding {
                rule: UNREAD_FILE,
                severity: Severity::Warning,
                message,
                advice: "Deal with those that are shown, and run it again.".into(),
                repairs: Vec::new(),
                ..first
            }
        })
    }
}

/// Orders findings by file and position, whichever was found first.
fn position(finding: &Finding) -> ((&OsStr, usize), Option<&str>, &str) {
    let hook_id = finding.hook.as_ref().map(|hook| hook.id.as_str());
    (finding.location.sort_key(), hook_id, &finding.message)
}

/// For each finding, whether it is among the first `per_file` of its file, or is the gravest of its hook.
fn select(findings: &[Finding], per_file: usize) -> Vec<bool> {
    let mut ordered: Vec<_> = findings.iter().enumerate().collect();
    ordered.sort_by_key(|(_, finding)| position(finding));
    let mut is_kept = vec![false; findings.len()];
    for in_file in ordered.chunk_by(|(_, one), (_, other)| one.location.file == other.location.file)
    {
        for (index, _) in in_file.iter().take(per_file) {
            is_kept[*index] = true;
        }
    }
    let mut gravest_by_hook = HashMap::default();
    for (index, finding) in ordered {
        let Some(hook) = &finding.hook else {
            is_kept[index] = true;
            continue;
        };
        let gravest = gravest_by_hook.entry(Rc::as_ptr(hook)).or_insert(index);
        if finding.severity > findings[*gravest].severity {
            *gravest = index;
        }
    }
    for index in gravest_by_hook.into_values() {
        is_kept[index] = true;
    }
    is_kept
}

/// Cuts its sentences short, and lets go of its script's text. The text of a hooks file is held anyway.
fn shrink(mut finding: Finding) -> Finding {
    truncate_middle(&mut finding.message);
    truncate_middle(&mut finding.advice);
    if let Some(hook) = &finding.hook
        && !Rc::ptr_eq(&hook.document().text, &finding.location.text)
    {
        finding.location.shrink_to_excerpt();
    }
    finding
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
