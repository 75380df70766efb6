//! Changes that are staged on the view of the disk, and not yet written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Files, ReadError};

/// A value as it is on disk and as it is to become.
#[derive(Debug, Clone)]
pub struct Staged<T> {
    pub before: T,
    pub after: T,
}

/// What is to happen to one file.
#[derive(Debug, Clone, Default)]
pub struct StagedChange {
    pub bytes: Option<Staged<Rc<[u8]>>>,
    pub mode: Option<Staged<u32>>,
    /// The file goes, and so do the folders that it leaves empty, up to this one.
    pub removes_below: Option<PathBuf>,
    /// Changes that have the same one are all written, or none is.
    pub atomic_group: Option<Rc<Path>>,
}

impl Files {
    pub(super) fn staged_change(&self, path: &Path) -> Option<StagedChange> {
        let changes = self.changes.borrow();
        if changes.is_empty() {
            None
        } else {
            changes
                .get(self.cached_real_path(path).as_os_str())
                .cloned()
        }
    }

    /// Stages new bytes for an existing file, and says whether they differ from what it held.
    pub fn stage_bytes(&self, path: &Path, bytes: Vec<u8>) -> bool {
        let Some(now) = self.read(path).ok().filter(|now| **now != *bytes) else {
            return false;
        };
        self.stage(path, now, bytes);
        true
    }

    /// Stages a file that may be new.
    pub fn stage_file(&self, path: &Path, bytes: Vec<u8>) -> Result<(), ReadError> {
        match self.read(path) {
            Err(ReadError::Missing) => self.stage(path, Rc::default(), bytes),
            read => _ = self.stage_bytes(path, read.map(|_| bytes)?),
        }
        Ok(())
    }

    /// Stages the removal of a file, and of the folders below `kept` that it leaves empty. Says whether it was there.
    pub fn stage_removal(&self, path: &Path, kept: &Path) -> bool {
        let Ok(now) = self.read(path) else {
            return false;
        };
        self.stage(path, now, Vec::new());
        let mode = self.mode(path).map(|mode| Staged {
            before: mode,
            after: mode,
        });
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        (change.mode, change.removes_below) =
            (change.mode.take().or(mode), Some(self.real_path(kept)));
        self.has_removals.set(true);
        true
    }

    /// Stages a last line for a file that may be new, and says whether the file now ends in it.
    pub fn stage_appended_line(&self, path: &Path, line: &str) -> bool {
        let now = match self.read(path) {
            Err(ReadError::Missing) => Rc::default(),
            Ok(now) if !now.contains(&0) => now,
            _ => return false,
        };
        let end = if now.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let gap = if now.is_empty() || now.ends_with(b"\n") {
            ""
        } else {
            end
        };
        if !now
            .split(|byte| *byte == b'\n')
            .rev()
            .take(2)
            .any(|last| last.trim_ascii() == line.as_bytes())
        {
            self.stage(
                path,
                now.clone(),
                [&now, format!("{gap}{line}{end}").as_bytes()].concat(),
            );
        }
        true
    }

    fn stage(&self, path: &Path, now: Rc<[u8]>, bytes: Vec<u8>) {
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        let before = change.bytes.take().map_or(now, |staged| staged.before);
        change.bytes = Some(Staged {
            before,
            after: bytes.into(),
        });
        change.removes_below = None;
    }

    /// Stages a new mode for a file that exists or is staged, and says whether it differs from what it had.
    pub fn stage_mode(&self, path: &Path, mode: u32) -> bool {
        let now = self
            .mode(path)
            .or_else(|| self.staged_change(path).map(|_| 0o644));
        let Some(now) = now.filter(|now| *now != mode) else {
            return false;
        };
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        let before = change.mode.take().map_or(now, |staged| staged.before);
        change.mode = Some(Staged {
            before,
            after: mode,
        });
        true
    }

    /// Makes what is staged for these files, and for those already tied to one of them, stand or fall together.
    pub fn group_atomically<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) {
        let mut paths: Vec<_> = paths
            .into_iter()
            .map(|path| self.cached_real_path(path))
            .collect();
        let mut changes = self.changes.borrow_mut();
        paths.retain(|path| changes.contains_key(path.as_os_str()));
        paths.dedup();
        let [first, _, ..] = &paths[..] else { return };
        let tie = changes[first.as_os_str()]
            .atomic_group
            .clone()
            .unwrap_or_else(|| first.clone());
        for path in &paths {
            let earlier = changes
                .get_mut(path.as_os_str())
                .and_then(|change| change.atomic_group.replace(tie.clone()));
            if earlier.as_ref().is_some_and(|earlier| *earlier != tie) {
                for change in changes
                    .values_mut()
                    .filter(|change| change.atomic_group == earlier)
                {
                    change.atomic_group = Some(tie.clone());
                }
            }
        }
    }

    /// The memory that staged changes take, with the bytes that they replace.
    pub fn staged_size(&self) -> usize {
        let changes = self.changes.borrow();
        let staged = changes.values().filter_map(|change| change.bytes.as_ref());
        staged
            .map(|bytes| bytes.before.len() + bytes.after.len())
            .sum()
    }

    /// Everything staged, by real path.
    pub fn changes(&self) -> BTreeMap<PathBuf, StagedChange> {
        self.changes
            .borrow()
            .iter()
            .map(|(path, change)| (path.into(), change.clone()))
            .collect()
    }
}
