//! Finds the repository that holds a file, and reads git's index to tell what it tracks.
//!
//! Running `git` would obey the repository's own configuration, which can name programs to start.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::answers::{FileQuestion, digest};
use super::disk::read_at_most;
use super::files::{Files, get_or_compute};
use super::tracked_files::TrackedFiles;

pub use super::git_index::GitIndex;

impl Files {
    /// The index of the work tree that holds a real folder.
    pub fn git_index(&self, folder: &Path) -> Option<Rc<GitIndex>> {
        // What the caller does with a whole index cannot be recorded.
        self.recorder.give_up();
        get_or_compute(&self.git_indexes, folder, || {
            let marker = folder.join(".git");
            if !self.exists(&marker) {
                return self.git_index(folder.parent()?);
            }
            let file = linked_git_dir(folder).unwrap_or(marker).join("index");
            let tracked = if self.is_file(&file) {
                TrackedFiles::read(&file)
            } else {
                Ok(TrackedFiles::default())
            };
            Some(Rc::new(GitIndex::new(folder, file, tracked)))
        })
    }

    /// The index of the work tree that holds a real path, for questions about that path alone. git writes the index
    /// all the time, so only that path's entry is recorded.
    pub(super) fn git_index_above(&self, real: &Path) -> Option<Rc<GitIndex>> {
        let index = self.recorder.paused(|| self.git_index(real.parent()?));
        self.recorder.note(FileQuestion::Git, real, || {
            let index = index.as_ref();
            digest(index.map(|index| (index.root(), index.tracks(real), index.mode(real))))
        });
        index
    }

    /// Whether git tracks the file. An index that cannot be read counts as tracking everything.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let real = self.real_path(path);
        let index = self.git_index_above(&real);
        index.is_some_and(|index| index.tracks(&real))
    }
}

/// The git folder of the linked work tree or submodule at `root`, where `.git` is a file that names it.
pub fn linked_git_dir(root: &Path) -> Option<PathBuf> {
    const MAX_PATH_BYTES: u64 = 32 << 10;
    let link = root.join(".git");
    // Opening a named pipe would wait for ever.
    if !link.is_file() {
        return None;
    }
    let bytes = read_at_most(&link, MAX_PATH_BYTES).ok()?;
    let first_line = str::from_utf8(&bytes).ok()?.lines().next()?;
    Some(root.join(first_line.strip_prefix("gitdir:")?.trim()))
}
