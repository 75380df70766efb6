//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.

pub mod checkout;
mod contents;
mod disk;
mod documents;
pub mod git;
mod git_index;
mod intern;
pub mod memory_budget;
mod staging;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_run::runtime::real_path;
use hookwright_syntax::cache::Cache;
use ignore::gitignore::Gitignore;

use self::disk::{FolderEntry, PathStatus, read_entries};
use self::memory_budget::Cached;

pub use disk::{FileKind, ReadError, read_at_most, read_uncached};
pub use intern::intern_text;
pub use staging::StagedChange;

/// The largest hook file or script that is read. Real ones stay under 1 MB.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
/// Past these, a path is looked at afresh each time, and a memo starts over.
const MAX_CACHED_PATH_BYTES: usize = 400;
const MAX_CACHED_PATHS: usize = 20_000;

/// By a path as it is spelt. As a `Path`, `a/` would equal `a`, although only one of them can name a file.
type PathCache<T> = RefCell<HashMap<OsString, T>>;

#[derive(Default)]
pub struct Files {
    statuses: PathCache<PathStatus>,
    contents: RefCell<Cache<OsString, [u8]>>,
    content_hashes: PathCache<u64>,
    listings: RefCell<Cache<OsString, [PathBuf]>>,
    real_paths: PathCache<Rc<Path>>,
    git_indexes: PathCache<Option<Rc<git::GitIndex>>>,
    gitignores: PathCache<Cached<Gitignore>>,
    /// By real path.
    changes: PathCache<StagedChange>,
    has_removals: Cell<bool>,
}

pub struct Checkpoint(HashMap<OsString, StagedChange>);

fn get_or_compute<T: Clone>(memo: &PathCache<T>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(known) = memo.borrow().get(path.as_os_str()) {
        return known.clone();
    }
    let found = find();
    let mut memo = memo.borrow_mut();
    if memo.len() == MAX_CACHED_PATHS {
        memo.clear();
    }
    if path.as_os_str().len() <= MAX_CACHED_PATH_BYTES {
        memo.insert(path.into(), found.clone());
    }
    found
}

impl Files {
    fn status(&self, path: &Path) -> PathStatus {
        get_or_compute(&self.statuses, path, || PathStatus::read(path))
    }

    /// What is at `path`, following links.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        let kind = self.status(path).metadata.ok()?.kind;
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
        self.status(path)
            .metadata
            .is_ok_and(|found| found.is_read_only)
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

    fn cached_real_path(&self, path: &Path) -> Rc<Path> {
        get_or_compute(&self.real_paths, path, || real_path(path).into())
    }

    /// A folder's entries, sorted. Empty when it cannot be listed.
    pub fn list(&self, folder: &Path) -> Rc<[PathBuf]> {
        if let Some(known) = self.listings.borrow().get(folder.as_os_str()) {
            return known;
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

    /// The same with their kinds, or why they cannot be had.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        read_entries(folder)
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
        let on_disk = self.status(path).metadata.ok()?.mode?;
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
