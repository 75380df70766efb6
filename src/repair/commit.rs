//! Writes staged changes to the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_run::machine::{mode, set_mode};

use super::Writer;
use super::write::{CHANGED_MEANWHILE, Draft, filling};
use crate::files::{Change, Unreadable, read_at_most};

/// Drafts that are written together share most of the cost of their syncs. Each holds a file open.
const BATCH: usize = 32;

/// A file that could not be written, and is as it was.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub path: PathBuf,
    pub cause: String,
}

/// Whether the file still holds the bytes from which its change was worked out.
pub fn is_current(path: &Path, change: &Change) -> bool {
    change.bytes.as_ref().is_none_or(|staged| {
        match read_at_most(path, staged.before.len() as u64, u64::MAX) {
            Ok(now) => now == staged.before,
            Err(error) => error == Unreadable::Missing && staged.before.is_empty(),
        }
    })
}

/// One file's failure does not stop the others. New files come first and removals last, so that at no moment does
/// a hook name a file that is gone.
pub fn commit(writer: &Writer, changes: &BTreeMap<PathBuf, Change>) -> Vec<Refusal> {
    let mut ordered: Vec<_> = changes.iter().collect();
    ordered.sort_by_key(|(_, change)| {
        (change.removes_below.is_some(), change.bytes.as_ref().is_none_or(|staged| !staged.before.is_empty()))
    });
    let mut refusals = Vec::<Refusal>::new();
    for batch in ordered.chunks(BATCH) {
        let drafts: Vec<_> = batch.iter().map(|(path, change)| draft(writer, path, change)).collect();
        let drafts: Vec<_> = drafts.into_iter().map(|draft| draft.map(|draft| draft?.synced())).collect();
        for (&(path, change), draft) in batch.iter().zip(drafts) {
            let outcome = match (&change.removes_below, draft) {
                (Some(kept), _) if refusals.iter().any(|refusal| refusal.path.starts_with(kept)) => {
                    Err(io::Error::other("a file that may still need it could not be changed"))
                }
                (Some(kept), _) => remove(path, change, kept),
                (None, Some(draft)) => {
                    draft.and_then(|draft| writer.finish(draft, path, &|| is_current(path, change)))
                }
                (None, None) => change.mode.as_ref().map_or(Ok(()), |staged| set_mode(path, staged.after)),
            };
            refusals
                .extend(outcome.err().map(|error| Refusal { path: path.clone(), cause: error.to_string() }));
        }
    }
    refusals
}

/// `None` for a change that writes no bytes.
fn draft(writer: &Writer, path: &Path, change: &Change) -> Option<io::Result<Draft>> {
    let staged = change.bytes.as_ref().filter(|_| change.removes_below.is_none())?;
    let folder =
        if staged.before.is_empty() { fs::create_dir_all(path.parent().unwrap_or(path)) } else { Ok(()) };
    let old = fs::metadata(path).ok();
    let mode = change.mode.as_ref().map(|staged| staged.after).or(old.as_ref().map_or(Some(0o644), mode));
    Some(folder.and_then(|()| writer.draft(path, &filling(&staged.after, mode, old))))
}

fn remove(path: &Path, change: &Change, kept: &Path) -> io::Result<()> {
    if !is_current(path, change) {
        return Err(io::Error::other(CHANGED_MEANWHILE));
    }
    remove_with_folders(path, kept)
}

/// Removes a file if it is there, and the folders below `kept` that are then empty.
pub fn remove_with_folders(path: &Path, kept: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(kept) && *folder != kept);
    let _ = folders.into_iter().try_for_each(fs::remove_dir);
    Ok(())
}
