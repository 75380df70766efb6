//! Reads and caches the bytes of files.

use std::hash::BuildHasher;
use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::encoding::Encoding;

use super::disk::{FileKind, MAX_FILE_BYTES, ReadError, read_at_most};
use super::files::Files;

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
        self.metadata(path)?.readable_length()?;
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

    /// A file's bytes. Of a large native program, or a file that is past a limit, only the first 512.
    pub fn read_whole_or_head(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        let read_head = || read_at_most(path, HEAD_BYTES);
        if self.length(path).is_some_and(|length| length > SMALL_BYTES) {
            let head = read_head()?;
            if Encoding::detect(&head) == Encoding::Utf8 && head.contains(&0) {
                return Ok(head);
            }
        }
        match self.read(path) {
            Err(error) if error.is_limit() => read_head(),
            whole => whole,
        }
    }

    /// Whether `head`, which [`Self::read_whole_or_head`] gave, is a text that has been cut off at a limit.
    pub fn is_partly_read(&self, path: &Path, head: &[u8]) -> bool {
        head.len() as u64 == HEAD_BYTES
            && !head.contains(&0)
            && self.length(path).is_some_and(|length| length > HEAD_BYTES)
    }

    pub fn length(&self, path: &Path) -> Option<u64> {
        let metadata = self.metadata(path).ok()?;
        (metadata.kind == FileKind::File).then_some(metadata.length)
    }
}
