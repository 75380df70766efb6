//! The cached view itself: what is at a path, and what a file or folder holds.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_run::runtime::real_path;
use hookwright_syntax::cache::Cache;
use ignore::gitignore::Gitignore;

use super::answers::{FileQuestion, FileRecorder, digest};
use super::disk::{FileKind, FileMetadata, FolderEntry, ReadError, read_entries};
use super::git_index::GitIndex;
use super::memory_budget::Cached;
use super::staged_change::StagedChange;

/// A longer path is looked at afresh each time.
const MAX_CACHED_PATH_BYTES: usize = 400;
/// A cache that holds this many paths starts over.
const MAX_CACHED_PATHS: usize = 20_000;

/// Keyed by a path as it is written. As a `Path`, `a/` would equal `a`, although only one of them can name a file.
type PathCache<T> = RefCell<HashMap<OsString, T>>;

#[derive(Default)]
pub struct Files {
    metadata: PathCache<Result<FileMetadata, ReadError>>,
    pub(super) contents: RefCell<Cache<OsString, [u8]>>,
    pub(super) content_hashes: PathCache<u64>,
    listings: RefCell<Cache<OsString, [PathBuf]>>,
    real_paths: PathCache<Rc<Path>>,
    pub(super) git_indexes: PathCache<Option<Rc<GitIndex>>>,
    pub(super) gitignores: PathCache<Cached<Gitignore>>,
    /// By real path.
    pub(super) changes: PathCache<StagedChange>,
    pub(super) has_removals: Cell<bool>,
    pub(super) recorder: FileRecorder,
}

/// The changes that were staged at some moment.
pub struct Checkpoint(HashMap<OsString, StagedChange>);

pub(super) fn get_or_compute<T: Clone>(
    cache: &PathCache<T>,
    path: &Path,
    compute: impl FnOnce() -> T,
) -> T {
    if let Some(cached) = cache.borrow().get(path.as_os_str()) {
        return cached.clone();
    }
    let value = compute();
    let mut cache = cache.borrow_mut();
    if cache.len() == MAX_CACHED_PATHS {
        cache.clear();
    }
    if path.as_os_str().len() <= MAX_CACHED_PATH_BYTES {
        cache.insert(path.into(), value.clone());
    }
    value
}

impl Files {
    /// What is on the disk, whatever is staged.
    pub(super) fn metadata(&self, path: &Path) -> Result<FileMetadata, ReadError> {
        let metadata = get_or_compute(&self.metadata, path, || FileMetadata::read(path));
        self.recorder
            .note(FileQuestion::Kind, path, || match &metadata {
                Ok(found) => digest((found.kind, found.mode, found.is_read_only)),
                // A link that leads nowhere is not judged as a missing file is.
                Err(error) => digest((error.to_string(), path.is_symlink())),
            });
        metadata
    }

    /// What is at `path`, following links.
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let kind = self.metadata(path).ok()?.kind;
        let is_removed = kind == FileKind::File
            && self.has_removals.get()
            && self.read(path) == Err(ReadError::Missing);
        (!is_removed).then_some(kind)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    pub fn is_read_only(&self, path: &Path) -> bool {
        self.metadata(path)
            .is_ok_and(|metadata| metadata.is_read_only)
    }

    /// `path` with links and `..` resolved, or as it is when it does not exist.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        self.cached_real_path(path).to_path_buf()
    }

    /// Whether `path` leads to somewhere in `folder`.
    pub fn resolves_into(&self, path: &Path, folder: &Path) -> bool {
        self.cached_real_path(path)
            .starts_with(self.cached_real_path(folder))
    }

    pub(super) fn cached_real_path(&self, path: &Path) -> Rc<Path> {
        let real: Rc<Path> = get_or_compute(&self.real_paths, path, || real_path(path).into());
        self.recorder
            .note(FileQuestion::RealPath, path, || digest(real.as_os_str()));
        real
    }

    /// A folder's entries, sorted. Empty when it cannot be listed.
    pub fn list(&self, folder: &Path) -> Rc<[PathBuf]> {
        let paths = self.cached_listing(folder);
        self.recorder
            .note(FileQuestion::Names, folder, || digest(&paths));
        paths
    }

    fn cached_listing(&self, folder: &Path) -> Rc<[PathBuf]> {
        if let Some(cached) = self.listings.borrow().get(folder.as_os_str()) {
            return cached;
        }
        let paths = entry_paths(folder, &read_entries(folder).unwrap_or_default());
        let size = paths
            .iter()
            .map(|path| size_of::<PathBuf>() + path.capacity())
            .sum();
        self.listings
            .borrow_mut()
            .insert(folder.into(), &paths, size);
        paths
    }

    /// A folder's entries with their kinds, sorted. They are not cached.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entries = read_entries(folder);
        self.recorder.note(FileQuestion::Entries, folder, || {
            digest(entries.as_ref().map_err(io::Error::kind))
        });
        entries
    }

    pub fn read(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        match self.staged_change(path) {
            Some(StagedChange {
                removes_below: Some(_),
                ..
            }) => return Err(ReadError::Missing),
            Some(StagedChange {
                bytes: Some(staged),
                ..
            }) => return Ok(staged.after),
            _ => {}
        }
        self.read_from_disk(path)
    }

    /// What is staged, to go back to with [`Self::roll_back`].
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.changes.borrow().clone())
    }

    pub fn roll_back(&self, checkpoint: Checkpoint) {
        self.changes.replace(checkpoint.0);
    }

    /// The Unix permission bits. `None` on Windows.
    pub fn mode(&self, path: &Path) -> Option<u32> {
        let on_disk = self.metadata(path).ok()?.mode?;
        Some(
            self.staged_change(path)
                .and_then(|change| change.mode)
                .map_or(on_disk, |staged| staged.after),
        )
    }
}

fn entry_paths(folder: &Path, entries: &[FolderEntry]) -> Rc<[PathBuf]> {
    entries
        .iter()
        .map(|entry| folder.join(&entry.name))
        .collect()
}
