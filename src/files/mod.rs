//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.

pub mod checkout;
mod encoding;
pub mod git;
mod staging;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fmt, fs};

pub use encoding::{Encoding, without_carriage_returns};
use hookwright_run::machine;
pub use staging::Change;

/// The largest hook file or script that is read. Real ones stay under 1 MB.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
/// Enough of a file for its shebang or magic number.
const HEAD_BYTES: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A pipe, socket or device: opening it could hang.
    Special,
}

/// Why a file's bytes could not be had.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    NotAFile,
    TooLarge,
    Refused(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(out, "it does not exist"),
            Self::NotAFile => write!(out, "it is not an ordinary file"),
            Self::TooLarge => write!(out, "it is larger than {} MB", MAX_FILE_BYTES >> 20),
            Self::Refused(cause) => write!(out, "{cause}"),
        }
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Refused(error.to_string()),
        }
    }
}

/// By a path's bytes, which hash much faster than its components.
type Memo<T> = RefCell<HashMap<OsString, T, foldhash::fast::RandomState>>;

#[derive(Default)]
pub struct Files {
    metadata: Memo<Result<fs::Metadata, Unreadable>>,
    contents: Memo<Result<Rc<[u8]>, Unreadable>>,
    listings: Memo<Rc<[PathBuf]>>,
    real_paths: Memo<PathBuf>,
    indexes: Memo<Option<Rc<git::Index>>>,
    changes: RefCell<BTreeMap<PathBuf, Change>>,
    has_removals: Cell<bool>,
}

fn remember<T: Clone>(memo: &Memo<T>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(known) = memo.borrow().get(path.as_os_str()) {
        return known.clone();
    }
    let found = find();
    memo.borrow_mut().insert(path.into(), found.clone());
    found
}

impl Files {
    fn metadata(&self, path: &Path) -> Result<fs::Metadata, Unreadable> {
        remember(&self.metadata, path, || Ok(fs::metadata(path)?))
    }

    /// What is at `path`, following links.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        let found = self.metadata(path).ok()?;
        if found.is_file() && self.has_removals.get() && self.read(path) == Err(Unreadable::Missing) {
            return None;
        }
        Some(match (found.is_file(), found.is_dir()) {
            (true, _) => Kind::File,
            (_, true) => Kind::Folder,
            _ => Kind::Special,
        })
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
        self.metadata(path).is_ok_and(|found| found.permissions().readonly())
    }

    /// `path` with links and `..` resolved, or as it is when it does not exist.
    pub fn real(&self, path: &Path) -> PathBuf {
        remember(&self.real_paths, path, || match path.parent().zip(path.file_name()) {
            // One call for each new name, where `canonicalize` makes one for each folder above it. On other systems
            // that also corrects a name's capitals.
            Some((folder, name)) if cfg!(target_os = "linux") && path.is_absolute() && is_no_link(path) => {
                self.real(folder).join(name)
            }
            _ => dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        })
    }

    /// A folder's entries, sorted. Empty when it cannot be listed.
    pub fn list(&self, folder: &Path) -> Rc<[PathBuf]> {
        remember(&self.listings, folder, || {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
            paths.sort();
            paths.into()
        })
    }

    pub fn read(&self, path: &Path) -> Result<Rc<[u8]>, Unreadable> {
        match self.staged(path) {
            Some(Change { removes_below: Some(_), .. }) => return Err(Unreadable::Missing),
            Some(Change { bytes: Some(staged), .. }) => return Ok(staged.after),
            _ => {}
        }
        let found = self.metadata(path)?;
        remember(&self.contents, path, || {
            if !found.is_file() {
                return Err(Unreadable::NotAFile);
            }
            if found.len() > MAX_FILE_BYTES {
                return Err(Unreadable::TooLarge);
            }
            read_at_most(path, found.len(), MAX_FILE_BYTES)
        })
    }

    /// A file's first bytes, and perhaps more, however large it is.
    pub fn head(&self, path: &Path) -> Result<Rc<[u8]>, Unreadable> {
        match self.read(path) {
            Err(Unreadable::TooLarge) => read_at_most(path, HEAD_BYTES, HEAD_BYTES),
            whole => whole,
        }
    }

    /// The Unix permission bits. `None` on Windows.
    pub fn mode(&self, path: &Path) -> Option<u32> {
        let on_disk = machine::mode(&self.metadata(path).ok()?)? & 0o7777;
        Some(self.staged(path).and_then(|change| change.mode).map_or(on_disk, |staged| staged.after))
    }
}

fn is_no_link(path: &Path) -> bool {
    // After a final slash or dot, the system would look through a link.
    let bare = path.components().as_path();
    fs::symlink_metadata(bare).is_ok_and(|found| !found.is_symlink())
}

fn read_at_most(path: &Path, expected: u64, limit: u64) -> Result<Rc<[u8]>, Unreadable> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
