//! Writes, names and expires the files of the state folder.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use super::ownership::{create_folders, inherit_owner};
use crate::files::set_mode;

/// How long a record is kept after it was last written.
pub(super) const RETENTION: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Writes a file so that it appears whole or not at all, since hooks run in parallel.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    create_atomically(path, |draft| {
        fs::write(draft, bytes).and_then(|()| set_mode(draft, mode))
    })
}

/// Lets `make` build a file under another name, and then renames it to `path`.
pub(crate) fn create_atomically(
    path: &Path,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_folders(folder)?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let made = make(&draft).inspect(|()| inherit_owner(&draft, folder));
    made.and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A short file name for any text (FNV-1a), the same in every release.
pub fn file_name_for(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// Removes the files in `folder` that were last written more than a week ago.
pub fn remove_stale(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > RETENTION) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
