//! Writes staged changes to the disk. Files that are tied together all change, or none does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_run::machine::{mode, set_mode};
use hookwright_run::state::create_folders;
use tempfile::TempPath;

use super::Writer;
use super::write::{CHANGED_MEANWHILE, Draft, beside, filling, is_hard_linked, overwrite, sweep};
use crate::files::{Change, Unreadable, read_at_most};

/// Drafts that are written together share most of the cost of their syncs. Each holds a file open.
const BATCH: usize = 32;

const TIED: &str = "it must change together with";

/// A file that could not be written, and is as it was.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub path: PathBuf,
    pub cause: String,
}

/// Whether the file still holds the bytes from which its change was worked out.
pub fn is_current(path: &Path, change: &Change) -> bool {
    change
        .bytes
        .as_ref()
        .is_none_or(|staged| holds(path, &staged.before))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    match read_at_most(path, bytes.len() as u64 + 1) {
        Ok(now) => *now == *bytes,
        Err(error) => error == Unreadable::Missing && bytes.is_empty(),
    }
}

/// One file on its way.
struct Step<'a> {
    path: &'a Path,
    change: &'a Change,
    /// For a new file, the nearest folder above it that is there.
    new_below: Option<&'a Path>,
    draft: Option<TempPath>,
    is_written: bool,
    failure: Option<String>,
}

/// One file's failure stops only the files that are tied to it. Every draft is made before the first file changes.
/// New files come first and removals last, so that at no moment does a hook name a file that is gone. The files that
/// failed by themselves are the first that are returned.
pub fn commit(writer: &Writer, changes: &BTreeMap<PathBuf, Change>) -> Vec<Refusal> {
    let mut steps: Vec<_> = changes
        .iter()
        .map(|(path, change)| Step::new(path, change))
        .collect();
    steps.sort_by_key(|step| {
        (
            step.change.removes_below.is_some(),
            step.new_below.is_none(),
        )
    });
    if cfg!(windows) && writer.drafts.is_some() {
        steps
            .iter()
            .map(|step| beside(step.path))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(sweep);
    }
    for batch in steps.chunks_mut(BATCH) {
        let drafts: Vec<_> = batch.iter().map(|step| step.make_draft(writer)).collect();
        for (step, draft) in batch.iter_mut().zip(drafts) {
            match draft.and_then(|draft| draft.map(Draft::synced).transpose()) {
                Ok(draft) => step.draft = draft,
                Err(error) => step.failure = Some(error.to_string()),
            }
        }
    }
    let undrafted: Vec<_> = (0..steps.len())
        .filter(|at| steps[*at].failure.is_some())
        .collect();
    for at in undrafted {
        abandon_tied(writer, &mut steps, at);
    }
    for at in 0..steps.len() {
        if steps[at].failure.is_some() {
            continue;
        }
        let has_failed_below = |kept: &PathBuf| {
            steps
                .iter()
                .any(|step| step.failure.is_some() && step.path.starts_with(kept))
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
                steps[at].failure = Some(error.to_string());
                abandon_tied(writer, &mut steps, at);
            }
        }
    }
    let mut refusals: Vec<_> = steps.into_iter().filter_map(Step::into_refusal).collect();
    refusals.sort_by_key(|refusal| refusal.cause.starts_with(TIED));
    refusals
}

/// Gives up the files that are tied to one that has failed, and turns back those that are written.
fn abandon_tied(writer: &Writer, steps: &mut [Step], failed: usize) {
    let (culprit, Some(tie)) = (steps[failed].path, &steps[failed].change.tie) else {
        return;
    };
    let mut stuck = String::new();
    for step in steps.iter_mut().rev() {
        if step.failure.is_some() || step.change.tie.as_ref() != Some(tie) {
            continue;
        }
        if step.is_written
            && let Err(error) = step.turn_back(writer)
        {
            stuck += &format!(
                "; {} changed with it, and cannot be put back: {error}",
                step.path.display()
            );
        } else {
            step.failure = Some(format!("{TIED} {}", culprit.display()));
        }
    }
    steps[failed]
        .failure
        .get_or_insert_default()
        .push_str(&stuck);
}

impl<'a> Step<'a> {
    fn new(path: &'a Path, change: &'a Change) -> Self {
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
            new_below,
            draft: None,
            is_written: false,
            failure: None,
        }
    }

    fn present_mode(&self) -> Option<u32> {
        fs::metadata(self.path).map_or(Some(0o644), |found| mode(&found))
    }

    fn new_mode(&self) -> Option<u32> {
        self.change
            .mode
            .as_ref()
            .map(|staged| staged.after)
            .or_else(|| self.present_mode())
    }

    /// `None` for a change that writes no bytes.
    fn make_draft(&self, writer: &Writer) -> io::Result<Option<Draft>> {
        let (Some(staged), None) = (&self.change.bytes, &self.change.removes_below) else {
            return Ok(None);
        };
        if self.new_below.is_some() {
            create_folders(self.path.parent().unwrap_or(self.path))?;
        }
        writer
            .draft(
                self.path,
                &filling(self.path, &staged.after, self.new_mode()),
            )
            .map(Some)
    }

    fn write(&mut self, writer: &Writer) -> io::Result<()> {
        let (path, change) = (self.path, self.change);
        let set_new_mode = || {
            change
                .mode
                .as_ref()
                .map_or(Ok(()), |staged| set_mode(path, staged.after))
        };
        match (
            &change.removes_below,
            self.draft.take().zip(change.bytes.as_ref()),
        ) {
            (Some(kept), _) if is_current(path, change) => remove_with_folders(path, kept),
            (Some(_), _) => Err(io::Error::other(CHANGED_MEANWHILE)),
            (None, None) => set_new_mode(),
            (None, Some((_, staged))) if is_hard_linked(path) => {
                // It may have had the same change a moment ago, under its other name.
                if !holds(path, &staged.after) {
                    if !is_current(path, change) {
                        return Err(io::Error::other(CHANGED_MEANWHILE));
                    }
                    overwrite(path, &staged.before, &staged.after)?;
                }
                set_new_mode().inspect_err(|_| drop(overwrite(path, &staged.after, &staged.before)))
            }
            (None, Some((draft, staged))) => {
                let fill = filling(path, &staged.after, self.new_mode());
                writer.finish(draft, path, &|| is_current(path, change), &fill)
            }
        }
    }

    fn turn_back(&self, writer: &Writer) -> io::Result<()> {
        let old_mode = self.change.mode.as_ref().map(|staged| staged.before);
        let set_old_mode = || old_mode.map_or(Ok(()), |mode| set_mode(self.path, mode));
        match (&self.change.bytes, self.new_below) {
            (_, Some(kept)) => remove_with_folders(self.path, kept),
            (None, None) => set_old_mode(),
            (Some(staged), None) if is_hard_linked(self.path) => {
                overwrite(self.path, &staged.after, &staged.before).and_then(|()| set_old_mode())
            }
            (Some(staged), None) => {
                create_folders(self.path.parent().unwrap_or(self.path))?;
                let mode = old_mode.or_else(|| self.present_mode());
                writer.replace(self.path, &staged.before, mode, &|| {
                    holds(self.path, &staged.after)
                })
            }
        }
    }

    fn into_refusal(self) -> Option<Refusal> {
        let cause = self.failure?;
        drop(self.draft);
        if let Some(kept) = self.new_below {
            remove_empty_folders(self.path, kept);
        }
        Some(Refusal {
            path: self.path.to_owned(),
            cause,
        })
    }
}

/// Removes a file if it is there, and the folders below `kept` that are then empty.
pub fn remove_with_folders(path: &Path, kept: &Path) -> io::Result<()> {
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
