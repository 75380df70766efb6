//! The bytes of the files that have been read.

use std::hash::BuildHasher;
use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::encoding::Encoding;

use super::{Files, MAX_FILE_BYTES, ReadError, read_at_most};

/// Enough of a file for its shebang or magic number.
const HEAD_BYTES: u64 = 512;
/// A larger file is first looked at, to see whether it is a native program.
const SMALL_BYTES: u64 = 256 << 10;

impl Files {
    /// What is on the disk, whatever is staged.
    pub(super) fn read_from_disk(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        if let Some(bytes) = self.contents.borrow().get(path.as_os_str()) {
            return Ok(bytes);
        }
        self.status(path).metadata?.readable_length()?;
        let bytes = read_at_most(path, MAX_FILE_BYTES)?;
        // Bytes that are read again must be the same, or an edit of the first would overwrite the second.
        let mut hashes = self.content_hashes.borrow_mut();
        let hash = hashes.hasher().hash_one(&*bytes);
        if *hashes.entry(path.into()).or_insert(hash) != hash {
            return Err(ReadError::Io("it changed while it was being read".into()));
        }
        self.contents
            .borrow_mut()
            .insert(path.into(), &bytes, bytes.len());
        Ok(bytes)
    }

    /// A file's bytes. Of a large native program, and of a file that is past a limit, only the first.
    pub fn read_whole_or_head(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        let first = || read_at_most(path, HEAD_BYTES);
        if self.length(path).is_some_and(|length| length > SMALL_BYTES) {
            let first = first()?;
            if Encoding::detect(&first) == Encoding::Utf8 && first.contains(&0) {
                return Ok(first);
            }
        }
        match self.read(path) {
            Err(cause) if cause.is_limit() => first(),
            whole => whole,
        }
    }

    /// Whether `head`, which [`Self::head`] gave, is a text that has been cut off at a limit.
    pub fn is_partly_read(&self, path: &Path, head: &[u8]) -> bool {
        head.len() as u64 == HEAD_BYTES
            && !head.contains(&0)
            && self.length(path).is_some_and(|length| length > HEAD_BYTES)
    }

    pub fn length(&self, path: &Path) -> Option<u64> {
        let found = self.status(path).metadata.ok()?;
        (found.kind == super::FileKind::File).then_some(found.length)
    }
}
