//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.

pub mod checkout;
mod encoding;
pub mod git;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fmt, fs};

pub use encoding::{Encoding, without_carriage_returns};
use hookwright_run::machine;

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

/// A value as it is on disk and as it is to become.
#[derive(Debug, Clone)]
pub struct Staged<T> {
    pub before: T,
    pub after: T,
}

/// What is to happen to one file.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub bytes: Option<Staged<Rc<[u8]>>>,
    pub mode: Option<Staged<u32>>,
}

type Memo<T> = RefCell<HashMap<PathBuf, T>>;

#[derive(Default)]
pub struct Files {
    metadata: Memo<Result<fs::Metadata, Unreadable>>,
    contents: Memo<Result<Rc<[u8]>, Unreadable>>,
    listings: Memo<Rc<[PathBuf]>>,
    real_paths: Memo<PathBuf>,
    indexes: Memo<Option<Rc<git::Index>>>,
    changes: RefCell<BTreeMap<PathBuf, Change>>,
}

fn remember<T: Clone>(memo: &Memo<T>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(known) = memo.borrow().get(path) {
        return known.clone();
    }
    let found = find();
    memo.borrow_mut().insert(path.to_owned(), found.clone());
    found
}

impl Files {
    fn metadata(&self, path: &Path) -> Result<fs::Metadata, Unreadable> {
        remember(&self.metadata, path, || Ok(fs::metadata(path)?))
    }

    /// What is at `path`, following links.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        let found = self.metadata(path).ok()?;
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
        remember(&self.real_paths, path, || dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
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
        if let Some(staged) = self.staged(path).and_then(|change| change.bytes) {
            return Ok(staged.after);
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

    fn staged(&self, path: &Path) -> Option<Change> {
        let changes = self.changes.borrow();
        if changes.is_empty() { None } else { changes.get(&self.real(path)).cloned() }
    }

    /// Stages new bytes for an existing file, and says whether they differ from what it held.
    pub fn stage_bytes(&self, path: &Path, bytes: Vec<u8>) -> bool {
        let Some(now) = self.read(path).ok().filter(|now| **now != *bytes) else { return false };
        self.stage(path, now, bytes);
        true
    }

    /// Stages a last line for a file that may be new, and says whether the file now ends in it.
    pub fn stage_line(&self, path: &Path, line: &str) -> bool {
        let now = match self.read(path) {
            Err(Unreadable::Missing) => Rc::default(),
            Ok(now) if !now.contains(&0) => now,
            _ => return false,
        };
        let end = if now.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let gap = if now.is_empty() || now.ends_with(b"\n") { "" } else { end };
        if !now.split(|byte| *byte == b'\n').rev().take(2).any(|last| last.trim_ascii() == line.as_bytes()) {
            self.stage(path, now.clone(), [&now, format!("{gap}{line}{end}").as_bytes()].concat());
        }
        true
    }

    fn stage(&self, path: &Path, now: Rc<[u8]>, bytes: Vec<u8>) {
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real(path)).or_default();
        let before = change.bytes.take().map_or(now, |staged| staged.before);
        change.bytes = Some(Staged { before, after: bytes.into() });
    }

    /// Stages a new mode for an existing file, and says whether it differs from what it had.
    pub fn stage_mode(&self, path: &Path, mode: u32) -> bool {
        let Some(now) = self.mode(path).filter(|now| *now != mode) else { return false };
        let mut changes = self.changes.borrow_mut();
        let change = changes.entry(self.real(path)).or_default();
        let before = change.mode.take().map_or(now, |staged| staged.before);
        change.mode = Some(Staged { before, after: mode });
        true
    }

    /// Everything staged, by real path.
    pub fn changes(&self) -> BTreeMap<PathBuf, Change> {
        self.changes.borrow().clone()
    }
}

fn read_at_most(path: &Path, expected: u64, limit: u64) -> Result<Rc<[u8]>, Unreadable> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
