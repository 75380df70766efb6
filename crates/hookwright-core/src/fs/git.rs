//! What git tracks, read from its index.
//!
//! Running `git` would obey the repository's own configuration, which can name programs to start.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::read_at_most;
use super::git_index::{IndexError, TrackedFiles};
use super::{Files, get_or_compute};

/// A work tree's tracked files, with their modes.
#[derive(Debug)]
pub struct GitIndex {
    root: PathBuf,
    file: PathBuf,
    tracked: Result<TrackedFiles, IndexError>,
}

impl GitIndex {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The mode that git has for a real path.
    pub fn mode(&self, path: &Path) -> Option<u32> {
        let parts = path
            .strip_prefix(&self.root)
            .ok()?
            .iter()
            .map(|part| part.as_encoded_bytes());
        self.tracked
            .as_ref()
            .ok()?
            .mode(&parts.collect::<Vec<_>>().join(&b'/'))
    }

    /// Every tracked file whose name is valid UTF-8.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let names = self
            .tracked
            .iter()
            .flat_map(TrackedFiles::names)
            .filter_map(|name| str::from_utf8(name).ok());
        names.map(|name| self.root.join(name).components().collect())
    }

    /// The index file and why it was not read, if it was not.
    pub fn read_error_message(&self) -> Option<String> {
        let cause = match self.tracked.as_ref().err()? {
            IndexError::Damaged => "it is damaged, or in a form that hookwright does not know",
            IndexError::TooLarge => "it lists more files than hookwright holds in memory",
        };
        Some(format!(
            "{}, which has the exec bits that users receive: {cause}",
            self.file.display()
        ))
    }
}

impl Files {
    /// The index of the work tree that holds a real folder.
    pub fn git_index(&self, folder: &Path) -> Option<Rc<GitIndex>> {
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
            Some(Rc::new(GitIndex {
                root: folder.to_owned(),
                file,
                tracked,
            }))
        })
    }

    /// Whether git tracks the file. An index that cannot be read counts as tracking everything.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let real = self.real_path(path);
        let index = real.parent().and_then(|folder| self.git_index(folder));
        index.is_some_and(|index| index.tracked.is_err() || index.mode(&real).is_some())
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
