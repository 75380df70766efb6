//! Reads a transcript from its end, so that the cost does not grow with its length.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use hookwright_protocol::HostName;
use hookwright_syntax::encoding::Encoding;
use memchr::memrchr;

use super::{MAX_LINE_BYTES, RowError, RowParser, RowReader, TranscriptRow};
use crate::hosts::roster::host;

const CHUNK_BYTES: u64 = 16 << 10;

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// A line that may have been a row: one that is torn, or too long to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LostRow;

/// The rows of a transcript, last first. Lines that never were rows, such as `null`, are left out.
pub struct ReverseRows {
    source: Box<dyn ReadSeek>,
    read_own_row: Option<RowParser>,
    reader: RowReader,
    /// Where reading stops.
    stop_offset: u64,
    /// The bytes from `start` up to the last line that was given out.
    unread: Vec<u8>,
    start: u64,
}

impl ReverseRows {
    /// The rows that lie after the first `skipped` bytes.
    pub fn open(path: &Path, host_name: HostName, skipped: u64) -> io::Result<ReverseRows> {
        // Opening a pipe would hang.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut source = as_utf8(File::open(path)?)?;
        let start = source.seek(SeekFrom::End(0))?;
        Ok(ReverseRows {
            source,
            read_own_row: host(host_name).own_row_parser(),
            reader: RowReader::default(),
            stop_offset: skipped.min(start),
            unread: vec![],
            start,
        })
    }

    /// The previous line, or `None` if it is too long to hold.
    fn previous_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let end = self.start + self.unread.len() as u64;
        let mut is_in_chunk = true;
        let newline = loop {
            let newline = memrchr(b'\n', &self.unread);
            if newline.is_some() || self.start == self.stop_offset {
                break newline;
            }
            let from = self.start.saturating_sub(CHUNK_BYTES).max(self.stop_offset);
            self.unread = self.read_range(from, self.start)?;
            (self.start, is_in_chunk) = (from, false);
        };
        let offset = newline.map_or(0, |newline| newline + 1);
        let line = match self.start + offset as u64 {
            _ if is_in_chunk => Some(self.unread.split_off(offset)),
            from if end - from > MAX_LINE_BYTES as u64 => None,
            from => Some(self.read_range(from, end)?),
        };
        self.unread.truncate(newline.unwrap_or(0));
        Ok(line)
    }

    fn read_range(&mut self, from: u64, to: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (to - from) as usize];
        self.source.seek(SeekFrom::Start(from))?;
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Iterator for ReverseRows {
    type Item = Result<TranscriptRow, LostRow>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.start > self.stop_offset || !self.unread.is_empty() {
            let Some(line) = self.previous_line().ok()? else {
                return Some(Err(LostRow));
            };
            let row = match self.read_own_row {
                Some(read) => read(&line),
                None => self.reader.read(&line),
            };
            match row {
                Ok(row) => return Some(Ok(row)),
                Err(RowError::Damaged | RowError::TooLong)
                    if line.trim_ascii().starts_with(b"{") =>
                {
                    return Some(Err(LostRow));
                }
                Err(_) => {}
            }
        }
        None
    }
}

/// No host writes UTF-16, but PowerShell does when someone saves an extract.
fn as_utf8(mut file: File) -> io::Result<Box<dyn ReadSeek>> {
    let mut bytes = Vec::with_capacity(4);
    file.by_ref().take(4).read_to_end(&mut bytes)?;
    let encoding @ Encoding::Utf16 { .. } = Encoding::detect(&bytes) else {
        return Ok(Box::new(file));
    };
    file.read_to_end(&mut bytes)?;
    Ok(Box::new(Cursor::new(encoding.decode(&bytes).0)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::hosts::transcript::RowKind;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn rows_come_back_in_reverse_wherever_the_chunks_fall(
            lengths in prop::collection::vec(prop_oneof![0..50_usize, 16_300..16_400_usize, Just(40_000)], 0..6),
            ending in prop::sample::select(vec!["", "\n", "\r\n\n"]),
        ) {
            let line = |length: &usize| format!(r#"{{"type":"assistant","content":"{}"}}"#, "x".repeat(*length));
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, lengths.iter().map(line).collect::<Vec<_>>().join("\n") + ending).unwrap();
            let length = |row: Result<TranscriptRow, LostRow>| match row.unwrap().kind {
                RowKind::Reply(reply) => reply.text.len(),
                other => panic!("{other:?}"),
            };
            let mut read: Vec<_> = ReverseRows::open(file.path(), HostName::Claude, 0).unwrap().map(length).collect();
            read.reverse();
            prop_assert_eq!(read, lengths);
        }
    }
}
