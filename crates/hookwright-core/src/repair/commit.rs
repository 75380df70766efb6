//! Writes staged changes to the disk. The files of an atomic group all change, or none does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_run::runtime::{mode, set_mode};
use hookwright_run::state::create_folders;
use tempfile::TempPath;

use super::write::{
    AtomicWriter, CHANGED_MEANWHILE, TempFile, fill_with_bytes, is_hard_linked, overwrite_in_place,
    remove_stale_temp_files, temp_dir_near,
};
use crate::fs::{ReadError, StagedChange, read_at_most};

/// Temporary files that are written together share most of the cost of their syncs. Each holds a file open.
const BATCH_SIZE: usize = 32;

const GROUP_FAILED_PREFIX: &str = "it must change together with";

/// A file that could not be written, and is as it was.
#[derive(Debug, Clone)]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: String,
}

/// Whether the file still holds the bytes from which its change was worked out.
pub fn is_unchanged_on_disk(path: &Path, change: &StagedChange) -> bool {
    change
        .bytes
        .as_ref()
        .is_none_or(|staged| file_has_bytes(path, &staged.before))
}

fn file_has_bytes(path: &Path, bytes: &[u8]) -> bool {
    match read_at_most(path, bytes.len() as u64 + 1) {
        Ok(now) => *now == *bytes,
        Err(error) => error == ReadError::Missing && bytes.is_empty(),
    }
}

/// One file's change, and how far the writing of it has come.
struct PendingWrite<'a> {
    path: &'a Path,
    change: &'a StagedChange,
    /// For a new file, the nearest folder above it that is there.
    existing_ancestor: Option<&'a Path>,
    temp_file: Option<TempPath>,
    is_written: bool,
    error: Option<String>,
}

/// Writes the changes, and returns the files that could not be written: first those that failed by themselves.
///
/// One file's failure stops only the files of its atomic group. Every temporary file is made before the first file
/// changes. New files come first and removals last, so that at no moment does a hook name a file that is gone.
pub fn commit(writer: &AtomicWriter, changes: &BTreeMap<PathBuf, StagedChange>) -> Vec<WriteError> {
    let mut writes: Vec<_> = changes
        .iter()
        .map(|(path, change)| PendingWrite::new(path, change))
        .collect();
    writes.sort_by_key(|pending| {
        (
            pending.change.removes_below.is_some(),
            pending.existing_ancestor.is_none(),
        )
    });
    if cfg!(windows) && writer.temp_dir.is_some() {
        let folders: BTreeSet<_> = writes
            .iter()
            .map(|pending| temp_dir_near(pending.path))
            .collect();
        for folder in folders {
            remove_stale_temp_files(folder);
        }
    }
    for batch in writes.chunks_mut(BATCH_SIZE) {
        let temp_files: Vec<_> = batch
            .iter()
            .map(|pending| pending.write_temp_file(writer))
            .collect();
        for (pending, temp_file) in batch.iter_mut().zip(temp_files) {
            match temp_file
                .and_then(|temp_file| temp_file.map(TempFile::sync_and_close).transpose())
            {
                Ok(temp_file) => pending.temp_file = temp_file,
                Err(error) => pending.error = Some(error.to_string()),
            }
        }
    }
    let failed: Vec<_> = (0..writes.len())
        .filter(|index| writes[*index].error.is_some())
        .collect();
    for index in failed {
        abort_atomic_group(writer, &mut writes, index);
    }
    for index in 0..writes.len() {
        if writes[index].error.is_some() {
            continue;
        }
        let has_failed_below = |kept_folder: &PathBuf| {
            writes
                .iter()
                .any(|pending| pending.error.is_some() && pending.path.starts_with(kept_folder))
        };
        let outcome = if writes[index]
            .change
            .removes_below
            .as_ref()
            .is_some_and(has_failed_below)
        {
            Err(io::Error::other(
                "a file that may still need it could not be changed",
            ))
        } else {
            writes[index].write(writer)
        };
        match outcome {
            Ok(()) => writes[index].is_written = true,
            Err(error) => {
                writes[index].error = Some(error.to_string());
                abort_atomic_group(writer, &mut writes, index);
            }
        }
    }
    let mut write_errors: Vec<_> = writes
        .into_iter()
        .filter_map(PendingWrite::into_write_error)
        .collect();
    write_errors.sort_by_key(|write_error| write_error.cause.starts_with(GROUP_FAILED_PREFIX));
    write_errors
}

/// Gives up the atomic group of a file that has failed, and rolls back those that are written.
fn abort_atomic_group(writer: &AtomicWriter, writes: &mut [PendingWrite], failed: usize) {
    let culprit = writes[failed].path;
    let Some(group) = &writes[failed].change.atomic_group else {
        return;
    };
    let mut stuck = String::new();
    for pending in writes.iter_mut().rev() {
        if pending.error.is_some() || pending.change.atomic_group.as_ref() != Some(group) {
            continue;
        }
        if pending.is_written
            && let Err(error) = pending.roll_back(writer)
        {
            stuck += &format!(
                "; {} changed with it, and cannot be put back: {error}",
                pending.path.display()
            );
        } else {
            pending.error = Some(format!("{GROUP_FAILED_PREFIX} {}", culprit.display()));
        }
    }
    writes[failed]
        .error
        .get_or_insert_default()
        .push_str(&stuck);
}

impl<'a> PendingWrite<'a> {
    fn new(path: &'a Path, change: &'a StagedChange) -> Self {
        let is_new = change
            .bytes
            .as_ref()
            .is_some_and(|staged| staged.before.is_empty())
            && !path.exists();
        let existing_ancestor = if is_new {
            path.ancestors().find(|folder| folder.exists())
        } else {
            None
        };
        Self {
            path,
            change,
            existing_ancestor,
            temp_file: None,
            is_written: false,
            error: None,
        }
    }

    fn current_mode(&self) -> Option<u32> {
        fs::metadata(self.path).map_or(Some(0o644), |metadata| mode(&metadata))
    }

    fn new_mode(&self) -> Option<u32> {
        self.change
            .mode
            .as_ref()
            .map(|staged| staged.after)
            .or_else(|| self.current_mode())
    }

    /// `None` for a change that writes no bytes.
    fn write_temp_file(&self, writer: &AtomicWriter) -> io::Result<Option<TempFile>> {
        let (Some(staged), None) = (&self.change.bytes, &self.change.removes_below) else {
            return Ok(None);
        };
        if self.existing_ancestor.is_some() {
            create_folders(self.path.parent().unwrap_or(self.path))?;
        }
        writer
            .write_temp_file(
                self.path,
                &fill_with_bytes(self.path, &staged.after, self.new_mode()),
            )
            .map(Some)
    }

    fn write(&mut self, writer: &AtomicWriter) -> io::Result<()> {
        let Self { path, change, .. } = *self;
        let set_new_mode = || {
            change
                .mode
                .as_ref()
                .map_or(Ok(()), |staged| set_mode(path, staged.after))
        };
        if let Some(kept_folder) = &change.removes_below {
            if !is_unchanged_on_disk(path, change) {
                return Err(io::Error::other(CHANGED_MEANWHILE));
            }
            return remove_file_and_empty_folders(path, kept_folder);
        }
        let (Some(temp_file), Some(staged)) = (self.temp_file.take(), &change.bytes) else {
            return set_new_mode();
        };
        if !is_hard_linked(path) {
            let fill = fill_with_bytes(path, &staged.after, self.new_mode());
            return writer.rename_into_place(
                temp_file,
                path,
                &|| is_unchanged_on_disk(path, change),
                &fill,
            );
        }
        // It may have had the same change a moment ago, under its other name.
        if !file_has_bytes(path, &staged.after) {
            if !is_unchanged_on_disk(path, change) {
                return Err(io::Error::other(CHANGED_MEANWHILE));
            }
            overwrite_in_place(path, &staged.before, &staged.after)?;
        }
        set_new_mode()
            .inspect_err(|_| drop(overwrite_in_place(path, &staged.after, &staged.before)))
    }

    fn roll_back(&self, writer: &AtomicWriter) -> io::Result<()> {
        let old_mode = self.change.mode.as_ref().map(|staged| staged.before);
        let set_old_mode = || old_mode.map_or(Ok(()), |mode| set_mode(self.path, mode));
        match (&self.change.bytes, self.existing_ancestor) {
            (_, Some(kept_folder)) => remove_file_and_empty_folders(self.path, kept_folder),
            (None, None) => set_old_mode(),
            (Some(staged), None) if is_hard_linked(self.path) => {
                overwrite_in_place(self.path, &staged.after, &staged.before)
                    .and_then(|()| set_old_mode())
            }
            (Some(staged), None) => {
                create_folders(self.path.parent().unwrap_or(self.path))?;
                let mode = old_mode.or_else(|| self.current_mode());
                writer.replace(self.path, &staged.before, mode, &|| {
                    file_has_bytes(self.path, &staged.after)
                })
            }
        }
    }

    fn into_write_error(self) -> Option<WriteError> {
        let cause = self.error?;
        drop(self.temp_file);
        if let Some(kept_folder) = self.existing_ancestor {
            remove_empty_folders(self.path, kept_folder);
        }
        Some(WriteError {
            path: self.path.to_owned(),
            cause,
        })
    }
}

/// Removes a file if it is there, and the folders below `kept_folder` that are then empty.
pub fn remove_file_and_empty_folders(path: &Path, kept_folder: &Path) -> io::Result<()> {
    if let Err(error) = fs::remove_file(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error);
    }
    remove_empty_folders(path, kept_folder);
    Ok(())
}

fn remove_empty_folders(file: &Path, kept_folder: &Path) {
    let folders = file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(kept_folder) && *folder != kept_folder);
    for folder in folders {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}
