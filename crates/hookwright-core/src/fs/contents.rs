//! Reads and caches the bytes of files.

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::encoding::Encoding;

use super::answers::{FileQuestion, digest};
use super::disk::{FileKind, MAX_FILE_BYTES, ReadError, read_at_most};
use super::files::Files;

/// Enough of a file for its shebang or magic number.
const HEAD_BYTES: u64 = 512;
/// A larger file is first looked at, to see whether it is a native program.
const SMALL_BYTES: u64 = 256 << 10;

impl Files {
    /// What is on the disk, whatever is staged.
    pub(super) fn read_from_disk(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        let bytes = self.cached_contents(path);
        self.recorder
            .note(FileQuestion::Contents, path, || match &bytes {
                Ok(_) => self.content_hashes.borrow()[path.as_os_str()],
                Err(error) => digest(error.to_string()),
            });
        bytes
    }

    fn cached_contents(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        if let Some(bytes) = self.contents.borrow().get(path.as_os_str()) {
            return Ok(bytes);
        }
        self.metadata(path)?.readable_length()?;
        let bytes = read_at_most(path, MAX_FILE_BYTES)?;
        // Bytes that are read again must be the same, or an edit of the first would overwrite the second.
        let mut hashes = self.content_hashes.borrow_mut();
        let hash = digest(&bytes);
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
        if self.length(path).is_some_and(|length| length > SMALL_BYTES) {
            let head = self.read_head(path)?;
            if Encoding::detect(&head) == Encoding::Utf8 && head.contains(&0) {
                return Ok(head);
            }
        }
        match self.read(path) {
            Err(error) if error.is_limit() => self.read_head(path),
            whole => whole,
        }
    }

    pub(super) fn read_head(&self, path: &Path) -> Result<Rc<[u8]>, ReadError> {
        let head = read_at_most(path, HEAD_BYTES);
        self.recorder.note(FileQuestion::Head, path, || {
            digest(head.as_ref().map_err(ReadError::to_string))
        });
        head
    }

    /// Whether `head`, which [`Self::read_whole_or_head`] gave, is a text that has been cut off at a limit.
    pub fn is_partly_read(&self, path: &Path, head: &[u8]) -> bool {
        head.len() as u64 == HEAD_BYTES
            && !head.contains(&0)
            && self.length(path).is_some_and(|length| length > HEAD_BYTES)
    }

    pub fn length(&self, path: &Path) -> Option<u64> {
        let length = match self.metadata(path) {
            Ok(metadata) if metadata.kind == FileKind::File => Some(metadata.length),
            _ => None,
        };
        self.recorder
            .note(FileQuestion::Length, path, || digest(length));
        length
    }
}
