//! Replaces a file in one step, so that it is always whole: the old one or the new one.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hookwright_run::machine::{mode, set_mode};
use tempfile::{NamedTempFile, TempPath};

use crate::host::HOSTS;

pub(super) const CHANGED_MEANWHILE: &str = "something else changed it at the same moment";
const DRAFT_PREFIX: &str = ".hookwright-draft-";

/// Writes a draft, and renames it into place.
#[derive(Default)]
pub struct Writer {
    /// Where drafts go, so that a host never sees one. Without it, or on another disk, they go near the file.
    pub drafts: Option<PathBuf>,
}

/// A file's new bytes, under another name. Dropping it removes it.
pub(super) struct Draft(NamedTempFile);

type Fill<'a> = &'a dyn Fn(&Path, &File) -> io::Result<()>;

impl Writer {
    /// Gives `path` these bytes and this mode, unless `is_unchanged` says no just before the rename.
    pub fn replace(
        &self,
        path: &Path,
        bytes: &[u8],
        mode: Option<u32>,
        is_unchanged: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        self.place(path, is_unchanged, &filling(bytes, mode, fs::metadata(path).ok()))
    }

    pub(super) fn place(&self, path: &Path, is_unchanged: &dyn Fn() -> bool, fill: Fill) -> io::Result<()> {
        self.finish(self.draft(path, fill)?.synced()?, path, is_unchanged)
    }

    pub(super) fn draft(&self, path: &Path, fill: Fill) -> io::Result<Draft> {
        Draft::new(self.drafts.as_deref().unwrap_or_else(|| beside(path)), fill)
    }

    /// Renames a draft that is synced. One that turns out to lie on another disk is first copied near the file.
    pub(super) fn finish(
        &self,
        draft: Draft,
        path: &Path,
        is_unchanged: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        let rename = |draft: TempPath| match is_unchanged() {
            true => draft.persist(path).map_err(|refused| (refused.error, Some(refused.path))),
            false => Err((io::Error::other(CHANGED_MEANWHILE), None)),
        };
        let outcome = match rename(draft.0.into_temp_path()) {
            Err((error, Some(far))) if error.kind() == io::ErrorKind::CrossesDevices => {
                let (bytes, found) = (fs::read(&far)?, fs::metadata(&far)?);
                let near = Draft::new(beside(path), &filling(&bytes, mode(&found), Some(found)))?;
                rename(near.synced()?.0.into_temp_path())
            }
            outcome => outcome,
        };
        outcome.map_err(|(error, _)| error)
    }
}

impl Draft {
    fn new(folder: &Path, fill: Fill) -> io::Result<Self> {
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder)?;
        fill(draft.path(), draft.as_file()).map(|()| Self(draft))
    }

    pub fn synced(self) -> io::Result<Self> {
        self.0.as_file().sync_data().map(|()| self)
    }
}

fn beside(path: &Path) -> &Path {
    HOSTS.iter().find_map(|host| host.drafts_folder(path)).or(path.parent()).unwrap_or(path)
}

/// Gives a draft its bytes, its mode, and the owner of the `old` file.
pub(super) fn filling(
    bytes: &[u8],
    mode: Option<u32>,
    old: Option<Metadata>,
) -> impl Fn(&Path, &File) -> io::Result<()> {
    move |draft, mut file| {
        file.write_all(bytes)?;
        old.iter().for_each(|old| keep_owner(old, file));
        mode.map_or(Ok(()), |mode| set_mode(draft, mode))
    }
}

/// Under `sudo`, a user's file must not become root's.
#[cfg(unix)]
fn keep_owner(old: &Metadata, new: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(new, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_old: &Metadata, _new: &File) {}

/// Removes the drafts that a killed run left in a folder.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
