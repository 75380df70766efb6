//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.

pub mod budget;
mod cache;
pub mod checkout;
mod contents;
mod disk;
mod encoding;
pub mod git;
mod git_index;
mod staging;
mod texts;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use budget::Cached;
pub use cache::Cache;
use disk::{Entry, Status, read_entries};
pub use disk::{Kind, Unreadable, read_at_most, read_once};
pub use encoding::{Encoding, without_carriage_returns};
use foldhash::HashMap;
use hookwright_run::machine::real_path;
use ignore::gitignore::Gitignore;
pub use staging::Change;
pub use texts::shared_text;

/// The largest hook file or script that is read. Real ones stay under 1 MB.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
/// Past these, a path is looked at afresh each time, and a memo starts over.
const MAX_REMEMBERED_PATH: usize = 400;
const MAX_REMEMBERED: usize = 20_000;

/// By a path as it is spelt. As a `Path`, `a/` would equal `a`, although only one of them can name a file.
type Memo<T> = RefCell<HashMap<OsString, T>>;

#[derive(Default)]
pub struct Files {
    statuses: Memo<Status>,
    contents: RefCell<Cache<OsString, [u8]>>,
    content_hashes: Memo<u64>,
    listings: RefCell<Cache<OsString, [PathBuf]>>,
    real_paths: Memo<Rc<Path>>,
    indexes: Memo<Option<Rc<git::Index>>>,
    ignore_lists: Memo<Cached<Gitignore>>,
    /// By real path.
    changes: Memo<Change>,
    has_removals: Cell<bool>,
}

pub struct Checkpoint(HashMap<OsString, Change>);

fn remember<T: Clone>(memo: &Memo<T>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(known) = memo.borrow().get(path.as_os_str()) {
        return known.clone();
    }
    let found = find();
    let mut memo = memo.borrow_mut();
    if memo.len() == MAX_REMEMBERED {
        memo.clear();
    }
    if path.as_os_str().len() <= MAX_REMEMBERED_PATH {
        memo.insert(path.into(), found.clone());
    }
    found
}

impl Files {
    fn status(&self, path: &Path) -> Status {
        remember(&self.statuses, path, || Status::of(path))
    }

    /// What is at `path`, following links.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        let kind = self.status(path).found.ok()?.kind;
        let is_removed = kind == Kind::File
            && self.has_removals.get()
            && self.read(path) == Err(Unreadable::Missing);
        (!is_removed).then_some(kind)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    pub fn is_read_only(&self, path: &Path) -> bool {
        self.status(path)
            .found
            .is_ok_and(|found| found.is_read_only)
    }

    /// `path` with links and `..` resolved, or as it is when it does not exist.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.resolved(path).to_path_buf()
    }

    /// Whether `path` leads to somewhere in `folder`.
    pub fn leads_into(&self, path: &Path, folder: &Path) -> bool {
        self.resolved(path).starts_with(self.resolved(folder))
    }

    fn resolved(&self, path: &Path) -> Rc<Path> {
        remember(&self.real_paths, path, || real_path(path).into())
    }

    /// A folder's entries, sorted. Empty when it cannot be listed.
    pub fn list(&self, folder: &Path) -> Rc<[PathBuf]> {
        if let Some(known) = self.listings.borrow().get(folder.as_os_str()) {
            return known;
        }
        let paths = paths(folder, &read_entries(folder).unwrap_or_default());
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
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        read_entries(folder)
    }

    pub fn read(&self, path: &Path) -> Result<Rc<[u8]>, Unreadable> {
        match self.staged(path) {
            Some(Change {
                removes_below: Some(_),
                ..
            }) => return Err(Unreadable::Missing),
            Some(Change {
                bytes: Some(staged),
                ..
            }) => return Ok(staged.after),
            _ => {}
        }
        self.content(path)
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
        let on_disk = self.status(path).found.ok()?.mode?;
        Some(
            self.staged(path)
                .and_then(|change| change.mode)
                .map_or(on_disk, |staged| staged.after),
        )
    }
}

fn paths(folder: &Path, entries: &[Entry]) -> Rc<[PathBuf]> {
    entries
        .iter()
        .map(|entry| folder.join(&entry.name))
        .collect()
}
