//! Works out the undoing of a file's repairs: the old bytes where nobody has edited since, and otherwise field by
//! field. What cannot be undone is said.

use std::path::Path;
use std::rc::Rc;

use hookwright_run::state::StateDir;

use super::JournalContent;
use super::content::{sha256_hex, sha256_of_file};
use super::journal::{BeforeAfter, FileHistory, JournalRecord};
use super::undo_fields::undo_fields;
use crate::fs::{Files, ReadError};

const EDITED_SINCE_REPAIR: &str = "it has been edited or replaced since its repair";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UndoOutcome {
    /// It is gone, or is already as it was.
    NothingToUndo,
    Exact,
    /// Somebody has edited it since, and their edits stay.
    KeptLaterEdits,
}

/// A file at one moment.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct FileSnapshot {
    /// `None` for a file that is missing or too large to read.
    pub bytes: Option<Rc<[u8]>>,
    pub mode: Option<u32>,
}

impl FileSnapshot {
    pub fn read(path: &Path, files: &Files) -> Self {
        Self {
            bytes: files.read(path).ok(),
            mode: files.mode(path),
        }
    }
}

pub(super) struct UndoProgress {
    /// With as much undone as can be.
    pub snapshot: FileSnapshot,
    is_exact: bool,
    /// Why some of a repair is still in it.
    pub obstacle: Option<String>,
}

/// Stages all that can be undone. With it comes the reason why the rest cannot be, if there is a rest.
pub fn undo_file(
    files: &Files,
    state: &StateDir,
    path: &Path,
    history: &FileHistory,
) -> (UndoOutcome, Option<String>) {
    let (mut now, mut records) = (FileSnapshot::read(path, files), &history.changes[..]);
    let found = now.clone();
    match (files.read(path), records.split_last()) {
        (
            Err(ReadError::Missing),
            Some((
                JournalRecord {
                    removed_below: Some(kept),
                    bytes: Some(bytes),
                    mode,
                    ..
                },
                earlier,
            )),
        ) if files.is_folder(kept) => {
            match bytes.before.load(state) {
                Ok(bytes) => {
                    now = FileSnapshot {
                        bytes: Some(bytes),
                        mode: mode.as_ref().map(|mode| mode.before),
                    }
                }
                Err(why) => return (UndoOutcome::NothingToUndo, Some(why)),
            }
            records = earlier;
        }
        (Err(ReadError::Missing), _) => return (UndoOutcome::NothingToUndo, None),
        (Ok(_) | Err(ReadError::TooLarge), _) => {}
        (Err(cause), _) => {
            return (
                UndoOutcome::NothingToUndo,
                Some(format!("it cannot be read: {cause}")),
            );
        }
    }
    let UndoProgress {
        snapshot: version,
        is_exact,
        obstacle,
    } = revert_records(state, path, records, &now, usize::MAX);
    if version == found {
        return (UndoOutcome::NothingToUndo, obstacle);
    }
    if let Some(bytes) = version.bytes {
        let _ = files.stage_file(path, bytes.to_vec());
    }
    if let Some(mode) = version.mode {
        files.stage_mode(path, mode);
    }
    (
        if is_exact {
            UndoOutcome::Exact
        } else {
            UndoOutcome::KeptLaterEdits
        },
        obstacle,
    )
}

/// Whether a file can hold hooks, whose repairs can be undone one by one.
pub(super) fn can_undo_by_field(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("md")
    })
}

/// Undoes `records` on a file that is there. An edited one is parsed only if it has at most `max_parsed` bytes.
pub(super) fn revert_records(
    state: &StateDir,
    path: &Path,
    records: &[JournalRecord],
    now: &FileSnapshot,
    max_parsed: usize,
) -> UndoProgress {
    let mut undoing = UndoProgress {
        snapshot: now.clone(),
        is_exact: true,
        obstacle: None,
    };
    for record in records
        .iter()
        .rev()
        .filter(|record| record.removed_below.is_none())
    {
        let present = undoing.snapshot.bytes.as_deref();
        let is_same_version = match (&record.bytes, &record.sha256) {
            (Some(bytes), _) => present.is_some_and(|present| {
                bytes.after.matches_bytes(present) || bytes.before.matches_bytes(present)
            }),
            (None, Some(hash)) => {
                present
                    .map(sha256_hex)
                    .or_else(|| sha256_of_file(path))
                    .as_ref()
                    == Some(hash)
            }
            (None, None) => true,
        };
        if let Some(mode) = &record.mode
            && undoing.snapshot.mode == Some(mode.after)
        {
            if is_same_version {
                undoing.snapshot.mode = Some(mode.before);
            } else {
                let (before, after) = (mode.before, mode.after);
                undoing.obstacle.get_or_insert(format!(
                    "{EDITED_SINCE_REPAIR}, so its mode stays {after:o}; it was {before:o}"
                ));
            }
        }
        if let Some(bytes) = &record.bytes
            && let Err(why) = undoing.revert_bytes(state, path, bytes, max_parsed)
        {
            undoing.obstacle.get_or_insert(why);
        }
    }
    undoing
}

impl UndoProgress {
    fn revert_bytes(
        &mut self,
        state: &StateDir,
        path: &Path,
        BeforeAfter { before, after }: &BeforeAfter<JournalContent>,
        max_parsed: usize,
    ) -> Result<(), String> {
        let now = self.snapshot.bytes.clone().ok_or(EDITED_SINCE_REPAIR)?;
        if after.matches_bytes(&now) {
            self.snapshot.bytes = Some(before.load(state)?);
            return Ok(());
        }
        if before.matches_bytes(&now) {
            return Ok(());
        }
        self.is_exact = false;
        let (before, after) = (before.load(state)?, after.load(state)?);
        if !can_undo_by_field(path) {
            let is_fault_back = has_crlf(&before) && !has_crlf(&after) && has_crlf(&now);
            return if is_fault_back {
                Ok(())
            } else {
                Err(EDITED_SINCE_REPAIR.into())
            };
        }
        if [&before, &after, &now]
            .iter()
            .any(|bytes| bytes.len() > max_parsed)
        {
            return Err(EDITED_SINCE_REPAIR.into());
        }
        let (bytes, rest) = undo_fields(path, &before, &after, &now)?;
        self.snapshot.bytes = Some(bytes.into());
        rest.map_or(Ok(()), |rest| {
            Err(format!(
                "{EDITED_SINCE_REPAIR}, so the change to its {rest} stays"
            ))
        })
    }
}

pub(super) fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}
