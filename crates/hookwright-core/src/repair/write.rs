//! Replaces a file in one step, so that it is always whole: the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_run::runtime::set_mode;
use hookwright_run::state::inherit_owner;
use tempfile::{NamedTempFile, TempPath};

use crate::hosts::HOSTS;

pub(super) const CHANGED_MEANWHILE: &str = "something else changed it at the same moment";
const TEMP_FILE_PREFIX: &str = ".hookwright-draft-";
/// How long to wait before each new try at a file that another program holds open, in milliseconds.
const RETRY_DELAYS_MS: [u64; 7] = [10, 20, 50, 100, 200, 400, 800];

/// Writes a temporary file, and renames it into place.
#[derive(Default)]
pub struct AtomicWriter {
    /// Where temporary files go, so that a host never sees one. Without it, or on another disk, they go near the file.
    pub temp_dir: Option<PathBuf>,
}

/// A file's new bytes, under another name. Dropping it removes it.
pub(super) struct TempFile(NamedTempFile);

type FillTempFile<'a> = &'a dyn Fn(&Path, &File) -> io::Result<()>;

impl AtomicWriter {
    /// Gives `path` these bytes and this mode, unless `is_unchanged` says no just before the rename.
    pub fn replace(
        &self,
        path: &Path,
        bytes: &[u8],
        mode: Option<u32>,
        is_unchanged: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        self.replace_with(path, is_unchanged, &fill_with_bytes(path, bytes, mode))
    }

    pub(super) fn replace_with(
        &self,
        path: &Path,
        is_unchanged: &dyn Fn() -> bool,
        fill: FillTempFile,
    ) -> io::Result<()> {
        self.rename_into_place(
            self.write_temp_file(path, fill)?.sync_and_close()?,
            path,
            is_unchanged,
            fill,
        )
    }

    /// On Windows a file keeps the access list of the folder in which it was made, so its temporary file is made near
    /// it.
    pub(super) fn write_temp_file(&self, path: &Path, fill: FillTempFile) -> io::Result<TempFile> {
        match &self.temp_dir {
            Some(temp_dir) if !cfg!(windows) => TempFile::new(temp_dir, path, fill),
            _ => TempFile::new(temp_dir_near(path), path, fill),
        }
    }

    /// Renames a temporary file that is synced. One that turns out to lie on another disk is made again near the file.
    pub(super) fn rename_into_place(
        &self,
        temp_file: TempPath,
        path: &Path,
        is_unchanged: &dyn Fn() -> bool,
        fill: FillTempFile,
    ) -> io::Result<()> {
        match rename_if_unchanged(temp_file, path, is_unchanged) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => rename_if_unchanged(
                TempFile::new(temp_dir_near(path), path, fill)?.sync_and_close()?,
                path,
                is_unchanged,
            ),
            outcome => outcome,
        }
    }
}

/// Unlike `persist`, the standard rename replaces a file on Windows that node or an indexer has open.
fn rename_if_unchanged(
    temp_file: TempPath,
    path: &Path,
    is_unchanged: &dyn Fn() -> bool,
) -> io::Result<()> {
    let temp_file = temp_file.keep()?;
    let attempt = || {
        if is_unchanged() {
            fs::rename(&temp_file, path)
        } else {
            Err(io::Error::other(CHANGED_MEANWHILE))
        }
    };
    with_retries(attempt, is_held_open, std::thread::sleep)
        .inspect_err(|_| drop(fs::remove_file(&temp_file)))
}

/// Windows' "access denied", "sharing violation" and "lock violation", which a virus scanner causes for a moment.
fn is_held_open(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33))
}

pub(super) fn with_retries<T>(
    mut attempt: impl FnMut() -> io::Result<T>,
    is_transient: impl Fn(&io::Error) -> bool,
    mut wait: impl FnMut(Duration),
) -> io::Result<T> {
    for pause in RETRY_DELAYS_MS {
        match attempt() {
            Err(error) if is_transient(&error) => wait(Duration::from_millis(pause)),
            outcome => return outcome,
        }
    }
    attempt()
}

impl TempFile {
    fn new(folder: &Path, path: &Path, fill: FillTempFile) -> io::Result<Self> {
        let temp_file = tempfile::Builder::new()
            .prefix(TEMP_FILE_PREFIX)
            .tempfile_in(folder)?;
        inherit_owner(temp_file.path(), path.parent().unwrap_or(path));
        fill(temp_file.path(), temp_file.as_file()).map(|()| Self(temp_file))
    }

    pub fn sync_and_close(self) -> io::Result<TempPath> {
        self.0
            .as_file()
            .sync_data()
            .map(|()| self.0.into_temp_path())
    }
}

pub(super) fn temp_dir_near(path: &Path) -> &Path {
    HOSTS
        .iter()
        .find_map(|host| host.temp_file_folder(path))
        .or(path.parent())
        .unwrap_or(path)
}

/// Gives a temporary file its bytes and its mode, and the owner and extended attributes of the file at `old`.
pub(super) fn fill_with_bytes(
    old: &Path,
    bytes: &[u8],
    mode: Option<u32>,
) -> impl Fn(&Path, &File) -> io::Result<()> {
    move |temp_file, mut file| {
        file.write_all(bytes)?;
        copy_owner_and_attributes(old, file);
        mode.map_or(Ok(()), |mode| set_mode(temp_file, mode))
    }
}

/// On Linux the extended attributes hold a file's access list too. What this user may not set is passed over.
#[cfg(unix)]
fn copy_owner_and_attributes(old: &Path, new: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let Ok(metadata) = fs::metadata(old) else {
        return;
    };
    let _ = fchown(new, Some(metadata.uid()), Some(metadata.gid()));
    for name in xattr::list_deref(old).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get_deref(old, &name) {
            let _ = new.set_xattr(&name, &value);
        }
    }
}

#[cfg(not(unix))]
fn copy_owner_and_attributes(_old: &Path, _new: &File) {}

/// Whether the file has a second name, from which a rename would cut it off.
pub(super) fn is_hard_linked(path: &Path) -> bool {
    cfg_select! {
        unix => { fs::metadata(path).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1) }
        _ => {{
            let _ = path;
            false
        }}
    }
}

/// Writes over a file that must stay the same file. If that fails, it gets its `old` bytes again.
pub(super) fn overwrite_in_place(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let write = |bytes: &[u8]| {
        let mut file = File::options().write(true).open(path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    };
    write(new).inspect_err(|_| drop(write(old)))
}

/// Removes the temporary files that a killed run left in a folder.
pub(super) fn remove_stale_temp_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(TEMP_FILE_PREFIX)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_that_is_transient_is_tried_again_and_not_for_ever() {
        let busy = io::ErrorKind::ResourceBusy;
        for (kind, failures, expected) in [
            (busy, 3, (true, 3)),
            (busy, 99, (false, RETRY_DELAYS_MS.len())),
            (io::ErrorKind::NotFound, 3, (false, 0)),
        ] {
            let (mut errors, mut waits) = (std::iter::repeat_n(kind, failures), 0);
            let attempt = || errors.next().map_or(Ok(()), |kind| Err(kind.into()));
            let outcome = with_retries(attempt, |error| error.kind() == busy, |_| waits += 1);
            assert_eq!((outcome.is_ok(), waits), expected);
        }
    }
}
