//! The disk itself: one look at a path, a folder or a file, with nothing remembered.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;
use std::{fmt, fs};

use hookwright_run::runtime;

use super::MAX_FILE_BYTES;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe, socket or device: opening it could hang.
    Special,
}

/// Why a file's bytes could not be had.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    NotAFile,
    TooLarge,
    /// It is past another of hookwright's own limits, for this cause.
    PastLimit(&'static str),
    Io(String),
}

impl ReadError {
    pub const OVER_BUDGET: Self = Self::PastLimit(
        "with the files that were read before it, it is more than hookwright holds in memory",
    );

    /// Whether the cause lies with hookwright, so that a host may well read the file.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge | Self::PastLimit(_))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(out, "it does not exist"),
            Self::NotAFile => write!(out, "it is not an ordinary file"),
            Self::TooLarge => write!(out, "it is larger than {} MB", MAX_FILE_BYTES >> 20),
            Self::PastLimit(cause) => write!(out, "{cause}"),
            Self::Io(cause) => write!(out, "{cause}"),
        }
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

/// What one look at a path tells.
#[derive(Clone)]
pub(super) struct PathStatus {
    /// With links followed.
    pub metadata: Result<FileMetadata, ReadError>,
}

#[derive(Clone, Copy)]
pub(super) struct FileMetadata {
    pub kind: FileKind,
    pub length: u64,
    pub mode: Option<u32>,
    pub is_read_only: bool,
}

impl PathStatus {
    pub fn read(path: &Path) -> Self {
        let found = fs::metadata(path)
            .map_err(ReadError::from)
            .map(|metadata| FileMetadata {
                kind: match (metadata.is_file(), metadata.is_dir()) {
                    (true, _) => FileKind::File,
                    (_, true) => FileKind::Folder,
                    _ => FileKind::Special,
                },
                length: metadata.len(),
                mode: runtime::mode(&metadata),
                is_read_only: metadata.permissions().readonly(),
            });
        Self { metadata: found }
    }
}

impl FileMetadata {
    /// The length of a file that may be read whole.
    pub fn readable_length(self) -> Result<u64, ReadError> {
        match self.kind {
            FileKind::Folder | FileKind::Special => Err(ReadError::NotAFile),
            FileKind::File if self.length > MAX_FILE_BYTES => Err(ReadError::TooLarge),
            FileKind::File => Ok(self.length),
        }
    }
}

/// A file's bytes, for one look. Nothing is remembered of it.
pub fn read_uncached(path: &Path) -> Result<Rc<[u8]>, ReadError> {
    PathStatus::read(path).metadata?.readable_length()?;
    read_at_most(path, MAX_FILE_BYTES)
}

/// A name in a folder.
pub struct FolderEntry {
    pub name: OsString,
    /// A link to one is none.
    pub is_folder: bool,
}

pub(super) fn read_entries(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    let entry = |found: fs::DirEntry| FolderEntry {
        name: found.file_name(),
        is_folder: found.file_type().is_ok_and(|it| it.is_dir()),
    };
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().map(entry).collect();
    entries.sort_unstable_by(|one, other| one.name.cmp(&other.name));
    Ok(entries)
}

/// The first `limit` bytes of a file.
pub fn read_at_most(path: &Path, limit: u64) -> Result<Rc<[u8]>, ReadError> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
