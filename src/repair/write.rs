//! Replaces a file in one step, so that it is always whole: the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hookwright_run::machine::set_mode;

use crate::host::HOSTS;

pub(super) const CHANGED_MEANWHILE: &str = "something else changed it at the same moment";
const DRAFT_PREFIX: &str = ".hookwright-draft-";

/// Writes a draft, and renames it into place.
#[derive(Default)]
pub struct Writer {
    /// Where drafts go, so that a host never sees one. Without it, or on another disk, they go near the file.
    pub drafts: Option<PathBuf>,
}

impl Writer {
    /// Gives `path` these bytes and this mode, unless `is_unchanged` says no just before the rename.
    pub fn replace(
        &self,
        path: &Path,
        bytes: &[u8],
        mode: Option<u32>,
        is_unchanged: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        self.place(path, is_unchanged, &|draft, mut file| {
            file.write_all(bytes)?;
            keep_owner(path, file);
            mode.map_or(Ok(()), |mode| set_mode(draft, mode))
        })
    }

    pub(super) fn place(
        &self,
        path: &Path,
        is_unchanged: &dyn Fn() -> bool,
        fill: &dyn Fn(&Path, &File) -> io::Result<()>,
    ) -> io::Result<()> {
        let attempt = |folder: &Path| {
            let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder)?;
            fill(draft.path(), draft.as_file())?;
            draft.as_file().sync_data()?;
            if !is_unchanged() {
                return Err(io::Error::other(CHANGED_MEANWHILE));
            }
            draft.into_temp_path().persist(path).map_err(|refused| refused.error)
        };
        let beside = HOSTS.iter().find_map(|host| host.drafts_folder(path)).or(path.parent()).unwrap_or(path);
        match self.drafts.as_deref().map(attempt) {
            Some(Err(error)) if error.kind() == io::ErrorKind::CrossesDevices => attempt(beside),
            Some(outcome) => outcome,
            None => attempt(beside),
        }
    }
}

/// Under `sudo`, a user's file must not become root's.
#[cfg(unix)]
fn keep_owner(old: &Path, new: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if let Ok(old) = fs::metadata(old) {
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
}

#[cfg(not(unix))]
fn keep_owner(_old: &Path, _new: &File) {}

/// Removes the drafts that a killed run left in a folder.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
