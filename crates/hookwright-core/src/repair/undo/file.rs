//! Walks back through the records of one file, and says what cannot be undone.

use std::path::Path;
use std::rc::Rc;

use hookwright_run::state::StateDir;

use super::error::UndoError;
use super::fields::{can_undo_by_field, has_crlf, undo_fields};
use super::lines::without_added_lines;
use crate::fs::{Files, ReadError};
use crate::repair::content::{JournalContent, sha256_hex, sha256_of_file};
use crate::repair::history::{BeforeAfter, FileHistory, JournalRecord};
use crate::repair::intercept::without_connection;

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
pub struct FileSnapshot {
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

pub struct UndoProgress {
    /// The file with as much undone as can be.
    pub snapshot: FileSnapshot,
    is_exact: bool,
    /// Why some of a repair is still in it.
    pub obstacle: Option<UndoError>,
}

/// Stages all that can be undone. With it comes the reason why the rest cannot be, if there is a rest.
pub fn undo_file(
    files: &Files,
    state: &StateDir,
    path: &Path,
    history: &FileHistory,
) -> (UndoOutcome, Option<UndoError>) {
    let found = FileSnapshot::read(path, files);
    let mut start = found.clone();
    let mut records = &history.changes[..];
    match files.read(path) {
        Ok(_) | Err(ReadError::TooLarge) => {}
        Err(ReadError::Missing) => {
            // A missing file comes back only if a repair removed it, and its plugin is still there.
            let Some((last, earlier)) = records.split_last() else {
                return (UndoOutcome::NothingToUndo, None);
            };
            let (Some(folder), Some(bytes)) = (&last.removed_below, &last.bytes) else {
                return (UndoOutcome::NothingToUndo, None);
            };
            if !files.is_folder(folder) {
                return (UndoOutcome::NothingToUndo, None);
            }
            match bytes.before.load(state) {
                Ok(bytes) => start.bytes = Some(bytes),
                Err(error) => return (UndoOutcome::NothingToUndo, Some(error.into())),
            }
            start.mode = last.mode.as_ref().map(|mode| mode.before);
            records = earlier;
        }
        Err(cause) => {
            return (
                UndoOutcome::NothingToUndo,
                Some(UndoError::Unreadable(cause)),
            );
        }
    }
    let UndoProgress {
        snapshot,
        is_exact,
        obstacle,
    } = revert_records(state, path, records, &start, usize::MAX);
    if snapshot == found {
        return (UndoOutcome::NothingToUndo, obstacle);
    }
    match (snapshot.bytes, &history.created_below) {
        (Some(bytes), Some(folder)) if bytes.is_empty() => {
            files.stage_removal(path, folder);
        }
        (bytes, _) => {
            if let Some(bytes) = bytes {
                let _ = files.stage_file(path, bytes.to_vec());
            }
            if let Some(mode) = snapshot.mode {
                files.stage_mode(path, mode);
            }
        }
    }
    let outcome = if is_exact {
        UndoOutcome::Exact
    } else {
        UndoOutcome::KeptLaterEdits
    };
    (outcome, obstacle)
}

/// Undoes `records` on a file that is there. An edited one is parsed only if it has at most `max_parsed` bytes.
pub fn revert_records(
    state: &StateDir,
    path: &Path,
    records: &[JournalRecord],
    now: &FileSnapshot,
    max_parsed: usize,
) -> UndoProgress {
    let mut progress = UndoProgress {
        snapshot: now.clone(),
        is_exact: true,
        obstacle: None,
    };
    for record in records
        .iter()
        .rev()
        .filter(|record| record.removed_below.is_none())
    {
        let present = progress.snapshot.bytes.as_deref();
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
        // A file that a repair made has no mode to go back to.
        if let Some(mode) = &record.mode
            && progress.snapshot.mode == Some(mode.after)
            && !record
                .bytes
                .as_ref()
                .is_some_and(|bytes| bytes.before.matches_bytes(b""))
        {
            if is_same_version {
                progress.snapshot.mode = Some(mode.before);
            } else {
                progress.obstacle.get_or_insert(UndoError::ModeStays {
                    before: mode.before,
                    after: mode.after,
                });
            }
        }
        if let Some(bytes) = &record.bytes
            && let Err(error) = progress.revert_bytes(state, path, bytes, max_parsed)
        {
            progress.obstacle.get_or_insert(error);
        }
    }
    progress
}

impl UndoProgress {
    fn revert_bytes(
        &mut self,
        state: &StateDir,
        path: &Path,
        BeforeAfter { before, after }: &BeforeAfter<JournalContent>,
        max_parsed: usize,
    ) -> Result<(), UndoError> {
        let mut now = self.snapshot.bytes.clone().ok_or(UndoError::EditedSince)?;
        if after.matches_bytes(&now) {
            self.snapshot.bytes = Some(before.load(state)?);
            return Ok(());
        }
        if before.matches_bytes(&now) {
            return Ok(());
        }
        self.is_exact = false;
        let mut before = before.load(state)?;
        let mut after = after.load(state)?;
        if let Some(rest) = without_added_lines(path, &before, &after, &now) {
            self.snapshot.bytes = Some(rest.into());
            return Ok(());
        }
        // The variable that intercepts hooks is no field of a hook, so it is taken out first.
        if can_undo_by_field(path)
            && let Some(unconnected) = without_connection(path, &after)
        {
            now = without_connection(path, &now).map_or(now, Rc::from);
            self.snapshot.bytes = Some(now.clone());
            before = without_connection(path, &before).map_or(before, Rc::from);
            after = unconnected.into();
            if before.trim_ascii().is_empty() || after == before {
                return Ok(());
            }
        }
        if !can_undo_by_field(path) {
            let is_fault_back = has_crlf(&before) && !has_crlf(&after) && has_crlf(&now);
            return if is_fault_back {
                Ok(())
            } else {
                Err(UndoError::EditedSince)
            };
        }
        if [&before, &after, &now]
            .iter()
            .any(|bytes| bytes.len() > max_parsed)
        {
            return Err(UndoError::EditedSince);
        }
        let (bytes, rest) = undo_fields(path, &before, &after, &now)?;
        self.snapshot.bytes = Some(bytes.into());
        match rest {
            Some(change) => Err(UndoError::ChangeStays(change)),
            None => Ok(()),
        }
    }
}
