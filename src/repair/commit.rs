//! Writes staged changes to the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_run::machine::{mode, set_mode};

use super::Writer;
use crate::files::Change;

/// A file that could not be written, and is as it was.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub path: PathBuf,
    pub cause: String,
}

/// Whether the file still holds the bytes from which its change was worked out.
pub fn is_current(path: &Path, change: &Change) -> bool {
    change.bytes.as_ref().is_none_or(|staged| match fs::read(path) {
        Ok(now) => *now == *staged.before,
        Err(error) => error.kind() == io::ErrorKind::NotFound && staged.before.is_empty(),
    })
}

/// One file's failure does not stop the others.
pub fn commit(writer: &Writer, changes: &BTreeMap<PathBuf, Change>) -> Vec<Refusal> {
    let attempt = |(path, change): (&PathBuf, _)| {
        write(writer, path, change)
            .err()
            .map(|error| Refusal { path: path.clone(), cause: error.to_string() })
    };
    changes.iter().filter_map(attempt).collect()
}

fn write(writer: &Writer, path: &Path, change: &Change) -> io::Result<()> {
    let new_mode = change.mode.as_ref().map(|staged| staged.after);
    match &change.bytes {
        Some(staged) => {
            let old_mode = fs::metadata(path).map_or(Some(0o644), |found| mode(&found));
            let mode = new_mode.or(old_mode.map(|mode| mode & 0o7777));
            writer.replace(path, &staged.after, mode, &|| is_current(path, change))
        }
        None => new_mode.map_or(Ok(()), |mode| set_mode(path, mode)),
    }
}
