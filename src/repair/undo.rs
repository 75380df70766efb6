//! Works out the undoing of a file's repairs: the old bytes where nobody has edited since, and otherwise field by
//! field. What cannot be undone is said.

use std::path::Path;
use std::rc::Rc;

use hookwright_run::state::State;

use super::Content;
use super::content::{hash_of, hash_of_file};
use super::fields::undo_fields;
use super::journal::{History, Pair, Record};
use crate::files::{Files, Unreadable};

const EDITED: &str = "it has been edited or replaced since its repair";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undone {
    /// It is gone, or is already as it was.
    Needless,
    Exactly,
    /// Somebody has edited it since, and their edits stay.
    AroundEdits,
}

/// A file at one moment.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Version {
    /// `None` for a file that is missing or too large to read.
    pub bytes: Option<Rc<[u8]>>,
    pub mode: Option<u32>,
}

impl Version {
    pub fn on_disk(path: &Path, files: &Files) -> Self {
        Self {
            bytes: files.read(path).ok(),
            mode: files.mode(path),
        }
    }
}

pub(super) struct Undoing {
    /// With as much undone as can be.
    pub version: Version,
    is_exact: bool,
    /// Why some of a repair is still in it.
    pub obstacle: Option<String>,
}

/// Stages all that can be undone. With it comes the reason why the rest cannot be, if there is a rest.
pub fn undo_file(
    files: &Files,
    state: &State,
    path: &Path,
    history: &History,
) -> (Undone, Option<String>) {
    let (mut now, mut records) = (Version::on_disk(path, files), &history.changes[..]);
    let found = now.clone();
    match (files.read(path), records.split_last()) {
        (
            Err(Unreadable::Missing),
            Some((
                Record {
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
                    now = Version {
                        bytes: Some(bytes),
                        mode: mode.as_ref().map(|mode| mode.before),
                    }
                }
                Err(why) => return (Undone::Needless, Some(why)),
            }
            records = earlier;
        }
        (Err(Unreadable::Missing), _) => return (Undone::Needless, None),
        (Ok(_) | Err(Unreadable::TooLarge), _) => {}
        (Err(cause), _) => {
            return (
                Undone::Needless,
                Some(format!("it cannot be read: {cause}")),
            );
        }
    }
    let Undoing {
        version,
        is_exact,
        obstacle,
    } = turn_back(state, path, records, &now, usize::MAX);
    if version == found {
        return (Undone::Needless, obstacle);
    }
    if let Some(bytes) = version.bytes {
        let _ = files.stage_file(path, bytes.to_vec());
    }
    if let Some(mode) = version.mode {
        files.stage_mode(path, mode);
    }
    (
        if is_exact {
            Undone::Exactly
        } else {
            Undone::AroundEdits
        },
        obstacle,
    )
}

/// Whether a file can hold hooks, whose repairs can be undone one by one.
pub(super) fn has_fields(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("md")
    })
}

/// Undoes `records` on a file that is there. An edited one is parsed only if it has at most `max_parsed` bytes.
pub(super) fn turn_back(
    state: &State,
    path: &Path,
    records: &[Record],
    now: &Version,
    max_parsed: usize,
) -> Undoing {
    let mut undoing = Undoing {
        version: now.clone(),
        is_exact: true,
        obstacle: None,
    };
    for record in records
        .iter()
        .rev()
        .filter(|record| record.removed_below.is_none())
    {
        let present = undoing.version.bytes.as_deref();
        let is_same_version = match (&record.bytes, &record.sha256) {
            (Some(bytes), _) => {
                present.is_some_and(|present| bytes.after.is(present) || bytes.before.is(present))
            }
            (None, Some(hash)) => {
                present.map(hash_of).or_else(|| hash_of_file(path)).as_ref() == Some(hash)
            }
            (None, None) => true,
        };
        if let Some(mode) = &record.mode
            && undoing.version.mode == Some(mode.after)
        {
            if is_same_version {
                undoing.version.mode = Some(mode.before);
            } else {
                let (before, after) = (mode.before, mode.after);
                undoing.obstacle.get_or_insert(format!(
                    "{EDITED}, so its mode stays {after:o}; it was {before:o}"
                ));
            }
        }
        if let Some(bytes) = &record.bytes
            && let Err(why) = undoing.turn_bytes_back(state, path, bytes, max_parsed)
        {
            undoing.obstacle.get_or_insert(why);
        }
    }
    undoing
}

impl Undoing {
    fn turn_bytes_back(
        &mut self,
        state: &State,
        path: &Path,
        Pair { before, after }: &Pair<Content>,
        max_parsed: usize,
    ) -> Result<(), String> {
        let now = self.version.bytes.clone().ok_or(EDITED)?;
        if after.is(&now) {
            self.version.bytes = Some(before.load(state)?);
            return Ok(());
        }
        if before.is(&now) {
            return Ok(());
        }
        self.is_exact = false;
        let (before, after) = (before.load(state)?, after.load(state)?);
        if !has_fields(path) {
            let is_fault_back = has_crlf(&before) && !has_crlf(&after) && has_crlf(&now);
            return if is_fault_back {
                Ok(())
            } else {
                Err(EDITED.into())
            };
        }
        if [&before, &after, &now]
            .iter()
            .any(|bytes| bytes.len() > max_parsed)
        {
            return Err(EDITED.into());
        }
        let (bytes, rest) = undo_fields(path, &before, &after, &now)?;
        self.version.bytes = Some(bytes.into());
        rest.map_or(Ok(()), |rest| {
            Err(format!("{EDITED}, so the change to its {rest} stays"))
        })
    }
}

pub(super) fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}
