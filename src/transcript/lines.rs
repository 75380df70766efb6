//! Splits a stream into lines in bounded memory, however long they are.

use std::io::{self, BufRead, Read};
use std::sync::{Mutex, PoisonError};

use hookwright_core::hosts::transcript::{MAX_LINE_BYTES, RowError};
use memchr::{memchr_iter, memrchr};

/// What each thread may keep for a line.
const THREAD_BUFFER_BYTES: usize = 512 << 10;
/// The threads take turns with this for longer lines, so that memory does not grow with the number of cores.
static LONG_LINE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Visits every line that starts within the next `span` bytes, wherever it ends.
pub(super) fn visit_lines(
    reader: &mut impl BufRead,
    mut span: u64,
    mut visit: impl FnMut(Result<&[u8], RowError>),
) -> io::Result<()> {
    let mut buffer = Vec::new();
    while span > 0 {
        let buffered = reader.fill_buf()?;
        let buffered = &buffered[..span.min(buffered.len() as u64) as usize];
        if buffered.is_empty() {
            break;
        }
        let length = if let Some(last) = memrchr(b'\n', buffered) {
            let mut start = 0;
            for end in memchr_iter(b'\n', &buffered[..=last]) {
                visit(Ok(&buffered[start..end]));
                start = end + 1;
            }
            reader.consume(start);
            start
        } else {
            visit_long_line(reader, &mut buffer, &mut visit)?
        };
        span = span.saturating_sub(length as u64);
    }
    Ok(())
}

/// Visits one line that reaches past the reader's buffer, and gives its length.
fn visit_long_line(
    reader: &mut impl BufRead,
    buffer: &mut Vec<u8>,
    visit: &mut impl FnMut(Result<&[u8], RowError>),
) -> io::Result<usize> {
    buffer.clear();
    if read_rest_of_line(reader, buffer, THREAD_BUFFER_BYTES)? {
        visit(Ok(buffer));
        return Ok(buffer.len());
    }
    let mut long = LONG_LINE.lock().unwrap_or_else(PoisonError::into_inner);
    long.clone_from(buffer);
    if read_rest_of_line(reader, &mut long, MAX_LINE_BYTES)? {
        visit(Ok(&long));
        return Ok(long.len());
    }
    drop(long);
    visit(Err(RowError::TooLong));
    Ok(MAX_LINE_BYTES + reader.skip_until(b'\n')?)
}

/// Reads on until the line ends or has `limit` bytes, and says whether it ended.
fn read_rest_of_line(
    reader: &mut impl BufRead,
    line: &mut Vec<u8>,
    limit: usize,
) -> io::Result<bool> {
    reader
        .take((limit - line.len()) as u64)
        .read_until(b'\n', line)?;
    Ok(line.len() < limit || line.ends_with(b"\n"))
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::*;

    fn lengths(text: &[u8], buffer: usize, span: u64) -> Vec<Option<usize>> {
        let mut lengths = Vec::new();
        let visit = |line: Result<&[u8], _>| {
            lengths.push(line.ok().map(|line| line.trim_ascii_end().len()))
        };
        visit_lines(&mut BufReader::with_capacity(buffer, text), span, visit).unwrap();
        lengths
    }

    #[test]
    fn a_line_belongs_to_the_span_in_which_it_starts() {
        for buffer in 1..12 {
            for (span, lines) in [
                (0, 0),
                (1, 1),
                (3, 1),
                (4, 2),
                (5, 3),
                (9, 3),
                (10, 4),
                (99, 4),
            ] {
                assert_eq!(
                    lengths(b"ab\n\ncdef\ng", buffer, span),
                    [2, 0, 4, 1].map(Some)[..lines]
                );
            }
        }
    }

    #[test]
    fn only_the_overlong_line_is_lost() {
        let sizes = [
            THREAD_BUFFER_BYTES - 1,
            THREAD_BUFFER_BYTES,
            MAX_LINE_BYTES - 1,
            MAX_LINE_BYTES + 1,
            3,
        ];
        let text = sizes.map(|size| "x".repeat(size)).join("\n");
        let expected = sizes.map(|size| (size < MAX_LINE_BYTES).then_some(size));
        assert_eq!(lengths(text.as_bytes(), 4096, u64::MAX), expected);
    }
}
