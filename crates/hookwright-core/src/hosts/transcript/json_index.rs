//! Finds the brackets and colons of a line of JSON, 64 bytes at a time, so that only the wanted values are parsed.
//!
//! Most of a transcript is tool output that nobody here reads, and a JSON parser spends its time walking through it.
//! With serde_json alone, reading the rows takes over twice the CPU time of `grep`, the limit for all of `report`.
//! The method is the first stage of Langdale and Lemire's "Parsing Gigabytes of JSON per Second".

use wide::u8x16;

use super::RowError;

const BLOCK_BYTES: usize = 64;
/// Keeps the index of any line within 8 MB.
const MAX_MARKS: usize = 1 << 20;

/// A bracket or a colon outside any string.
#[derive(Debug, Clone, Copy)]
pub(super) struct StructuralChar {
    pub offset: u32,
    /// The index of the mark that closes this one, or else its own.
    pub closing_index: u32,
}

/// Kept from line to line, to reuse its memory.
#[derive(Default)]
pub(super) struct JsonIndex {
    marks: Vec<StructuralChar>,
    open: Vec<u32>,
}

impl JsonIndex {
    /// The brackets and colons of the object that `line` holds, provided that its strings end and its brackets pair up. No torn line's do.
    pub fn read(&mut self, line: &str) -> Result<&[StructuralChar], RowError> {
        self.marks.clear();
        self.open.clear();
        let mut strings = StringScanner::default();
        let (blocks, rest) = line.as_bytes().as_chunks::<BLOCK_BYTES>();
        let mut padded = [b' '; BLOCK_BYTES];
        padded[..rest.len()].copy_from_slice(rest);
        for (number, block) in blocks.iter().chain([&padded]).enumerate() {
            let mut found = strings.structural_mask(block);
            while found != 0 {
                let offset = found.trailing_zeros() as usize % BLOCK_BYTES;
                self.add(block[offset], number * BLOCK_BYTES + offset)?;
                found &= found - 1;
            }
        }
        if !line.starts_with('{') || !self.open.is_empty() {
            return Err(RowError::Damaged);
        }
        let root = self.marks.first().ok_or(RowError::Damaged)?;
        let end = self.marks[root.closing_index as usize];
        if end.offset as usize + 1 != line.len() {
            return Err(RowError::Damaged);
        }
        Ok(&self.marks)
    }

    fn add(&mut self, byte: u8, at: usize) -> Result<(), RowError> {
        if self.marks.len() == MAX_MARKS {
            return Err(RowError::TooLong);
        }
        let index = self.marks.len() as u32;
        self.marks.push(StructuralChar {
            offset: at as u32,
            closing_index: index,
        });
        match byte {
            b':' => {}
            b'{' | b'[' => self.open.push(index),
            _ => {
                let opener = self.open.pop().ok_or(RowError::Damaged)?;
                self.marks[opener as usize].closing_index = index;
            }
        }
        Ok(())
    }
}

/// What one block leaves to the next. In a mask, bit N stands for byte N of the block.
#[derive(Default)]
struct StringScanner {
    starts_escaped: bool,
    is_inside: bool,
}

impl StringScanner {
    #[inline]
    fn structural_mask(&mut self, block: &[u8; BLOCK_BYTES]) -> u64 {
        let escaped = self.escaped_mask(mask(block, |bytes| bytes_equal(bytes, b'\\')));
        let quotes = mask(block, |bytes| bytes_equal(bytes, b'"')) & !escaped;
        if self.is_inside && quotes == 0 {
            return 0;
        }
        let after_odd_quotes = [1, 2, 4, 8, 16, 32]
            .iter()
            .fold(quotes, |bits, shift| bits ^ (bits << shift));
        let inside = if self.is_inside {
            !after_odd_quotes
        } else {
            after_odd_quotes
        };
        self.is_inside = inside >> 63 == 1;
        let punctuation = mask(block, |bytes| {
            // A square bracket is a curly one but for this bit.
            let curly = bytes | u8x16::splat(0x20);
            bytes_equal(curly, b'{') | bytes_equal(curly, b'}') | bytes_equal(bytes, b':')
        });
        punctuation & !inside
    }

    /// The bytes that follow an odd number of backslashes. Adding its first bit to a run carries to its end.
    #[inline]
    fn escaped_mask(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        let first = u64::from(self.starts_escaped);
        let backslashes = backslashes & !first;
        let after_backslash = (backslashes << 1) | first;
        let odd_starts = backslashes & !after_backslash & !EVEN;
        let (even_runs, carry) = backslashes.overflowing_add(odd_starts);
        self.starts_escaped = carry;
        (EVEN ^ (even_runs << 1)) & after_backslash
    }
}

#[inline]
fn bytes_equal(bytes: u8x16, wanted: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(wanted))
}

#[inline]
fn mask(block: &[u8; BLOCK_BYTES], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let quarters = block.as_chunks::<16>().0.iter().rev();
    quarters.fold(0, |bits, quarter| {
        (bits << 16) | u64::from(test(u8x16::from(*quarter)).to_bitmask())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::hosts::transcript::LazyValue;

    const AWKWARD: &str = r#"[\\\\\\"{}\[\]:, a\né🙂]{0,150}"#;

    proptest! {
        #[test]
        fn values_are_those_that_a_parser_finds(before in AWKWARD, text in AWKWARD, is_spaced: bool) {
            let row = json!({"a": before, "inner": {"text": 1}, "list": [before, {"text": text}, 7, [], null], "text": text});
            let line = if is_spaced { format!("{row:#}").replace("text\":", "text\" :") } else { row.to_string() };
            let mut index = JsonIndex::default();
            let root = LazyValue::root(&line, index.read(&line).unwrap());
            let [list, found, absent] = root.fields(["list", "text", "ext"]);
            prop_assert_eq!(found.text().unwrap(), text.as_str());
            prop_assert!(absent.text().is_none());
            let items: Vec<_> = list.items().collect();
            prop_assert_eq!(items.len(), 5);
            prop_assert_eq!(items[0].text().unwrap(), before);
            prop_assert_eq!(items[1].get("text").text().unwrap(), text);
            prop_assert_eq!(items[2].number(), Some(7.0));
        }

        #[test]
        fn a_torn_line_is_refused_even_with_the_next_row_behind_it(text in AWKWARD, cut: prop::sample::Index) {
            let line = json!({"a": {"b": [text]}, "c": text}).to_string();
            let torn = &line[..line.floor_char_boundary(1 + cut.index(line.len() - 1))];
            prop_assert!(JsonIndex::default().read(torn).is_err());
            let joined = format!("{torn}{line}");
            prop_assert!(JsonIndex::default().read(&joined).is_err());
        }

        #[test]
        fn nonsense_never_panics(inside in AWKWARD) {
            let line = format!("{{\"a\":{inside}}}");
            if let Ok(marks) = JsonIndex::default().read(&line) {
                for item in LazyValue::root(&line, marks).get("a").items() {
                    drop(item.get("a").text());
                }
            }
        }
    }
}
