//! Reads paths, folders and files straight from the disk, with no cache.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use hookwright_run::runtime;
use hookwright_syntax::document::SizeLimitError;

/// The largest hooks file or script that is read. Real ones stay under 1 MB.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FileKind {
    File,
    Folder,
    /// A pipe, socket or device: opening it could hang.
    Special,
}

/// Why a file could not be read. Each message completes a sentence about that file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it is not an ordinary file")]
    NotAFile,
    #[error("it is larger than {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    TreeTooLarge(#[from] SizeLimitError),
    #[error("it has more patterns than hookwright holds in memory")]
    TooManyPatterns,
    #[error("with the files that were read before it, it is more than hookwright holds in memory")]
    OverBudget,
    /// It is past a limit that the caller sets, for this cause.
    #[error("{0}")]
    PastLimit(&'static str),
    #[error("{0}")]
    Io(String),
}

impl ReadError {
    /// Whether the cause lies with hookwright, so that a host may well read the file.
    pub fn is_limit(&self) -> bool {
        !matches!(self, Self::Missing | Self::NotAFile | Self::Io(_))
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error.to_string()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct FileMetadata {
    pub kind: FileKind,
    pub length: u64,
    pub mode: Option<u32>,
    pub is_read_only: bool,
}

impl FileMetadata {
    /// Follows links.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let metadata = fs::metadata(path)?;
        let kind = if metadata.is_file() {
            FileKind::File
        } else if metadata.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Special
        };
        Ok(Self {
            kind,
            length: metadata.len(),
            mode: runtime::mode(&metadata),
            is_read_only: metadata.permissions().readonly(),
        })
    }

    /// The length of a file that may be read whole.
    pub fn readable_length(self) -> Result<u64, ReadError> {
        match self.kind {
            FileKind::Folder | FileKind::Special => Err(ReadError::NotAFile),
            FileKind::File if self.length > MAX_FILE_BYTES => Err(ReadError::TooLarge),
            FileKind::File => Ok(self.length),
        }
    }
}

/// Reads a whole file, unless it is too large or no ordinary file.
pub(crate) fn read_uncached(path: &Path) -> Result<Rc<[u8]>, ReadError> {
    FileMetadata::read(path)?.readable_length()?;
    read_at_most(path, MAX_FILE_BYTES)
}

/// A name in a folder.
#[derive(Hash)]
pub struct FolderEntry {
    pub name: OsString,
    /// False for a link to a folder.
    pub is_folder: bool,
    pub is_link: bool,
}

pub(super) fn read_entries(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    let convert = |entry: fs::DirEntry| FolderEntry {
        name: entry.file_name(),
        is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
        is_link: entry.file_type().is_ok_and(|kind| kind.is_symlink()),
    };
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().map(convert).collect();
    entries.sort_unstable_by(|left, right| left.name.cmp(&right.name));
    Ok(entries)
}

/// The first `limit` bytes of a file.
pub fn read_at_most(path: &Path, limit: u64) -> Result<Rc<[u8]>, ReadError> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
