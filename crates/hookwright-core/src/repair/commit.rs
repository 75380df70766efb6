//! Writes staged changes to the disk. Files that are tied together all change, or none does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_run::runtime::{mode, set_mode};
use hookwright_run::state::create_folders;
use tempfile::TempPath;

use super::AtomicWriter;
use super::write::{
    CHANGED_MEANWHILE, TempFile, fill_with_bytes, is_hard_linked, overwrite_in_place,
    remove_stale_temp_files, temp_dir_near,
};
use crate::fs::{ReadError, StagedChange, read_at_most};

/// Drafts that are written together share most of the cost of their syncs. Each holds a file open.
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

/// One file on its way.
struct PendingWrite<'a> {
    path: &'a Path,
    change: &'a StagedChange,
    /// For a new file, the nearest folder above it that is there.
    existing_ancestor: Option<&'a Path>,
    temp_file: Option<TempPath>,
    is_written: bool,
    error: Option<String>,
}

/// One file's failure stops only the files that are tied to it. Every draft is made before the first file changes.
/// New files come first and removals last, so that at no moment does a hook name a file that is gone. The files that
/// failed by themselves are the first that are returned.
pub fn commit(writer: &AtomicWriter, changes: &BTreeMap<PathBuf, StagedChange>) -> Vec<WriteError> {
    let mut steps: Vec<_> = changes
        .iter()
        .map(|(path, change)| PendingWrite::new(path, change))
        .collect();
    steps.sort_by_key(|step| {
        (
            step.change.removes_below.is_some(),
            step.existing_ancestor.is_none(),
        )
    });
    if cfg!(windows) && writer.temp_dir.is_some() {
        steps
            .iter()
            .map(|step| temp_dir_near(step.path))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(remove_stale_temp_files);
    }
    for batch in steps.chunks_mut(BATCH_SIZE) {
        let drafts: Vec<_> = batch
            .iter()
            .map(|step| step.write_temp_file(writer))
            .collect();
        for (step, draft) in batch.iter_mut().zip(drafts) {
            match draft.and_then(|draft| draft.map(TempFile::sync_and_close).transpose()) {
                Ok(draft) => step.temp_file = draft,
                Err(error) => step.error = Some(error.to_string()),
            }
        }
    }
    let undrafted: Vec<_> = (0..steps.len())
        .filter(|at| steps[*at].error.is_some())
        .collect();
    for at in undrafted {
        abort_atomic_group(writer, &mut steps, at);
    }
    for at in 0..steps.len() {
        if steps[at].error.is_some() {
            continue;
        }
        let has_failed_below = |kept: &PathBuf| {
            steps
                .iter()
                .any(|step| step.error.is_some() && step.path.starts_with(kept))
        };
        let outcome = match steps[at]
            .change
            .removes_below
            .as_ref()
            .is_some_and(has_failed_below)
        {
            true => Err(io::Error::other(
                "a file that may still need it could not be changed",
            )),
            false => steps[at].write(writer),
        };
        match outcome {
            Ok(()) => steps[at].is_written = true,
            Err(error) => {
                steps[at].error = Some(error.to_string());
                abort_atomic_group(writer, &mut steps, at);
            }
        }
    }
    let mut refusals: Vec<_> = steps
        .into_iter()
        .filter_map(PendingWrite::into_write_error)
        .collect();
    refusals.sort_by_key(|refusal| refusal.cause.starts_with(GROUP_FAILED_PREFIX));
    refusals
}

/// Gives up the files that are tied to one that has failed, and turns back those that are written.
fn abort_atomic_group(writer: &AtomicWriter, steps: &mut [PendingWrite], failed: usize) {
    let (culprit, Some(tie)) = (steps[failed].path, &steps[failed].change.atomic_group) else {
        return;
    };
    let mut stuck = String::new();
    for step in steps.iter_mut().rev() {
        if step.error.is_some() || step.change.atomic_group.as_ref() != Some(tie) {
            continue;
        }
        if step.is_written
            && let Err(error) = step.roll_back(writer)
        {
            stuck += &format!(
                "; {} changed with it, and cannot be put back: {error}",
                step.path.display()
            );
        } else {
            step.error = Some(format!("{GROUP_FAILED_PREFIX} {}", culprit.display()));
        }
    }
    steps[failed].error.get_or_insert_default().push_str(&stuck);
}

impl<'a> PendingWrite<'a> {
    fn new(path: &'a Path, change: &'a StagedChange) -> Self {
        let is_new = change
            .bytes
            .as_ref()
            .is_some_and(|staged| staged.before.is_empty())
            && !path.exists();
        let new_below = if is_new {
            path.ancestors().find(|folder| folder.exists())
        } else {
            None
        };
        Self {
            path,
            change,
            existing_ancestor: new_below,
            temp_file: None,
            is_written: false,
            error: None,
        }
    }

    fn current_mode(&self) -> Option<u32> {
        fs::metadata(self.path).map_or(Some(0o644), |found| mode(&found))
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
        let (path, change) = (self.path, self.change);
        let set_new_mode = || {
            change
                .mode
                .as_ref()
                .map_or(Ok(()), |staged| set_mode(path, staged.after))
        };
        match (
            &change.removes_below,
            self.temp_file.take().zip(change.bytes.as_ref()),
        ) {
            (Some(kept), _) if is_unchanged_on_disk(path, change) => {
                remove_file_and_empty_folders(path, kept)
            }
            (Some(_), _) => Err(io::Error::other(CHANGED_MEANWHILE)),
            (None, None) => set_new_mode(),
            (None, Some((_, staged))) if is_hard_linked(path) => {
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
            (None, Some((draft, staged))) => {
                let fill = fill_with_bytes(path, &staged.after, self.new_mode());
                writer.rename_into_place(draft, path, &|| is_unchanged_on_disk(path, change), &fill)
            }
        }
    }

    fn roll_back(&self, writer: &AtomicWriter) -> io::Result<()> {
        let old_mode = self.change.mode.as_ref().map(|staged| staged.before);
        let set_old_mode = || old_mode.map_or(Ok(()), |mode| set_mode(self.path, mode));
        match (&self.change.bytes, self.existing_ancestor) {
            (_, Some(kept)) => remove_file_and_empty_folders(self.path, kept),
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
        if let Some(kept) = self.existing_ancestor {
            remove_empty_folders(self.path, kept);
        }
        Some(WriteError {
            path: self.path.to_owned(),
            cause,
        })
    }
}

/// Removes a file if it is there, and the folders below `kept` that are then empty.
pub fn remove_file_and_empty_folders(path: &Path, kept: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })?;
    remove_empty_folders(path, kept);
    Ok(())
}

fn remove_empty_folders(file: &Path, kept: &Path) {
    let folders = file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(kept) && *folder != kept);
    let _ = folders.into_iter().try_for_each(fs::remove_dir);
}
