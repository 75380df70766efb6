//! Stages changes on the view of the disk, to be written later.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::ReadError;
use super::files::Files;
use super::staged_change::{Staged, StagedChange};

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
        let Some(current) = self.read(path).ok().filter(|current| **current != *bytes) else {
            return false;
        };
        self.stage(path, current, bytes);
        true
    }

    /// Stages a file that may be new.
    pub fn stage_file(&self, path: &Path, bytes: Vec<u8>) -> Result<(), ReadError> {
        match self.read(path) {
            Err(ReadError::Missing) => self.stage(path, Rc::default(), bytes),
            Err(error) => return Err(error),
            Ok(_) => {
                self.stage_bytes(path, bytes);
            }
        }
        Ok(())
    }

    /// Stages the removal of a file, and of the folders below `kept` that it leaves empty. Says whether it was there.
    pub fn stage_removal(&self, path: &Path, kept: &Path) -> bool {
        let Ok(current) = self.read(path) else {
            return false;
        };
        self.stage(path, current, Vec::new());
        let mode = self.mode(path).map(|mode| Staged {
            before: mode,
            after: mode,
        });
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        change.mode = change.mode.take().or(mode);
        change.removes_below = Some(self.real_path(kept));
        self.has_removals.set(true);
        true
    }

    /// Stages a last line for a file that may be new, and says whether the file now ends in it.
    pub fn stage_appended_line(&self, path: &Path, line: &str) -> bool {
        let current = match self.read(path) {
            Err(ReadError::Missing) => Rc::default(),
            Ok(current) if !current.contains(&0) => current,
            _ => return false,
        };
        let newline = if current.ends_with(b"\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let gap = if current.is_empty() || current.ends_with(b"\n") {
            ""
        } else {
            newline
        };
        if !current
            .split(|byte| *byte == b'\n')
            .rev()
            .take(2)
            .any(|last| last.trim_ascii() == line.as_bytes())
        {
            self.stage(
                path,
                current.clone(),
                [&current, format!("{gap}{line}{newline}").as_bytes()].concat(),
            );
        }
        true
    }

    fn stage(&self, path: &Path, current: Rc<[u8]>, bytes: Vec<u8>) {
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        let before = change.bytes.take().map_or(current, |staged| staged.before);
        change.bytes = Some(Staged {
            before,
            after: bytes.into(),
        });
        change.removes_below = None;
    }

    /// Stages a new mode for a file that exists or is staged, and says whether it differs from what it had.
    pub fn stage_mode(&self, path: &Path, mode: u32) -> bool {
        let current = self
            .mode(path)
            .or_else(|| self.staged_change(path).map(|_| 0o644));
        let Some(current) = current.filter(|current| *current != mode) else {
            return false;
        };
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real_path(path).into()).or_default();
        let before = change.mode.take().map_or(current, |staged| staged.before);
        change.mode = Some(Staged {
            before,
            after: mode,
        });
        true
    }

    /// Puts the changes to these files, and any already grouped with one of them, in one group: all are written or none.
    pub fn group_atomically<'a>(&self, paths: impl IntoIterator<Item = &'a Path>) {
        let mut paths: Vec<_> = paths
            .into_iter()
            .map(|path| self.cached_real_path(path))
            .collect();
        let mut changes = self.changes.borrow_mut();
        paths.retain(|path| changes.contains_key(path.as_os_str()));
        paths.dedup();
        let [first, _, ..] = &paths[..] else { return };
        let group = changes[first.as_os_str()]
            .atomic_group
            .clone()
            .unwrap_or_else(|| first.clone());
        for path in &paths {
            let old_group = changes
                .get_mut(path.as_os_str())
                .and_then(|change| change.atomic_group.replace(group.clone()));
            if old_group
                .as_ref()
                .is_some_and(|old_group| *old_group != group)
            {
                for change in changes
                    .values_mut()
                    .filter(|change| change.atomic_group == old_group)
                {
                    change.atomic_group = Some(group.clone());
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
