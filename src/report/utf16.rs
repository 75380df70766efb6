//! Reads a UTF-16 stream as UTF-8, for a transcript that went through Windows PowerShell's `>`.

use std::io::{self, Cursor, Read};

use crate::files::Encoding;

const CHUNK_BYTES: u64 = 64 << 10;

pub(super) struct Utf16<R> {
    source: R,
    big_endian: bool,
    decoded: Cursor<String>,
}

impl<R: Read> Utf16<R> {
    pub fn new(source: R, big_endian: bool) -> Self {
        Self { source, big_endian, decoded: Cursor::default() }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let mut chunk = Vec::new();
        self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        let ends_in_half_a_pair = chunk
            .last_chunk::<2>()
            .is_some_and(|unit| matches!(unit[usize::from(!self.big_endian)], 0xD8..=0xDB));
        if ends_in_half_a_pair {
            self.source.by_ref().take(2).read_to_end(&mut chunk)?;
        }
        self.decoded =
            Cursor::new(Encoding::Utf16 { big_endian: self.big_endian, bom: false }.decode(&chunk).0);
        Ok(())
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_more()?;
        }
        self.decoded.read(into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_across_two_chunks_survives() {
        let text = format!("a{}", "🙂".repeat(CHUNK_BYTES as usize / 2));
        for big_endian in [false, true] {
            let bytes = Encoding::Utf16 { big_endian, bom: false }.encode(&text);
            assert!(io::read_to_string(Utf16::new(&bytes[..], big_endian)).unwrap() == text);
        }
    }
}
