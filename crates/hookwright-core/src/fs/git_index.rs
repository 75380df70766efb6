//! The files that git tracks in one work tree.

use std::path::{Path, PathBuf};

use super::tracked_files::{IndexError, TrackedFiles};

/// A work tree's tracked files, with their modes.
#[derive(Debug)]
pub struct GitIndex {
    root: PathBuf,
    file: PathBuf,
    tracked: Result<TrackedFiles, IndexError>,
}

impl GitIndex {
    pub(super) fn new(
        root: &Path,
        file: PathBuf,
        tracked: Result<TrackedFiles, IndexError>,
    ) -> Self {
        Self {
            root: root.to_owned(),
            file,
            tracked,
        }
    }

    /// Whether git tracks a real path. An index that could not be read counts as tracking everything.
    pub(super) fn tracks(&self, path: &Path) -> bool {
        self.tracked.is_err() || self.mode(path).is_some()
    }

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
        let cause = self.tracked.as_ref().err()?;
        Some(format!(
            "{}, which has the exec bits that users receive: {cause}",
            self.file.display()
        ))
    }
}
