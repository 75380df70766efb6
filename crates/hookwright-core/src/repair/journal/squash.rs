//! Folds a file's records into one, so that the journal does not grow with each repair.

use std::path::Path;

use hookwright_run::state::StateDir;

use crate::fs::{Files, StagedChange};
use crate::repair::content::{JournalContent, sha256_of_file};
use crate::repair::history::{BeforeAfter, JournalRecord};
use crate::repair::undo::{self, FileSnapshot};

/// The most records that one file has. It has more than two only where edits keep a repair from being undone.
const MAX_RECORDS: usize = 8;
/// Folding the records of a larger hooks file would hold three of its trees in memory.
const MAX_SQUASHED_BYTES: usize = 1 << 20;

/// What is left of a file's `earlier` records in the version that `next` starts from, as one record where it can be.
pub(super) fn squash_records(
    state: &StateDir,
    path: &Path,
    mut earlier: Vec<JournalRecord>,
    next: &StagedChange,
) -> Vec<JournalRecord> {
    let mut now = FileSnapshot::read(path, &Files::default());
    if let Some(staged) = &next.bytes {
        now.bytes = Some(staged.before.clone());
    }
    let progress = undo::revert_records(state, path, &earlier, &now, MAX_SQUASHED_BYTES);
    if progress.obstacle.is_some() {
        // A script that is repaired afresh is a new version, and nothing can bring the last one back.
        if next.bytes.is_some() && !undo::can_undo_by_field(path) {
            earlier.clear();
        }
        if earlier.len() >= MAX_RECORDS {
            earlier.drain(1..earlier.len() + 2 - MAX_RECORDS);
        }
        return earlier;
    }
    let bytes = match (progress.snapshot.bytes, now.bytes) {
        (Some(before), Some(after)) if before != after => Some(BeforeAfter {
            before: JournalContent::Inline(before),
            after: JournalContent::Inline(after),
        }),
        _ => None,
    };
    let mode = match (progress.snapshot.mode, now.mode) {
        (Some(before), Some(after)) if before != after => Some(BeforeAfter { before, after }),
        _ => None,
    };
    if bytes.is_none() && mode.is_none() {
        return Vec::new();
    }
    let sha256 = if bytes.is_none() {
        sha256_of_file(path)
    } else {
        None
    };
    vec![JournalRecord {
        bytes,
        mode,
        sha256,
        removed_below: None,
    }]
}
