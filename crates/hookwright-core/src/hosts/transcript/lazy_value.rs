//! A value in an indexed line, parsed only when asked for. A missing value answers every question with "no".

use std::borrow::Cow;
use std::fmt;

use memchr::memchr2;
use serde::Deserializer;
use serde::de::{IgnoredAny, Visitor};

use super::json_index::StructuralChar;

#[derive(Clone, Copy, Default)]
pub struct LazyValue<'a> {
    line: &'a str,
    marks: &'a [StructuralChar],
    /// Where the value starts in the line.
    offset: usize,
    /// The first mark at or after that place.
    mark: usize,
}

impl<'a> LazyValue<'a> {
    pub(super) fn root(line: &'a str, marks: &'a [StructuralChar]) -> Self {
        Self {
            line,
            marks,
            offset: 0,
            mark: 0,
        }
    }

    /// Several members of an object, in one pass over it. Inlined, the keys are compared as constants.
    #[inline(always)]
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        // The index of each key's colon. The mark at 0 is never one.
        let (mut colons, mut missing) = ([0; N], N);
        let mut index = self.mark + 1;
        let end = if self.is_object() {
            self.last_mark()
        } else {
            0
        };
        while index < end && missing > 0 {
            let mark = self.marks[index];
            if mark.closing_index as usize == index {
                let before = self.line.as_bytes()[..mark.offset as usize].trim_ascii_end();
                for slot in 0..N {
                    if ends_with_key(before, keys[slot]) {
                        missing -= usize::from(colons[slot] == 0);
                        colons[slot] = index;
                    }
                }
            }
            index = mark.closing_index as usize + 1;
        }
        colons.map(|colon| match colon {
            0 => Self::default(),
            _ => self.value_at(self.marks[colon].offset as usize + 1, colon + 1),
        })
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Self {
        self.fields([key])[0]
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let first = self
            .is_array()
            .then(|| self.value_at(self.offset + 1, self.mark + 1));
        std::iter::successors(
            first.filter(|first| first.first_byte() != Some(b']')),
            |item| item.next_item(),
        )
    }

    pub fn is_object(self) -> bool {
        self.first_byte() == Some(b'{')
    }

    pub fn is_array(self) -> bool {
        self.first_byte() == Some(b'[')
    }

    pub fn is_string(self) -> bool {
        self.first_byte() == Some(b'"')
    }

    pub fn is_true(self) -> bool {
        self.rest().starts_with("true")
    }

    pub fn number(self) -> Option<f64> {
        self.rest()
            .split([',', '}', ']'])
            .next()?
            .trim_end()
            .parse()
            .ok()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.rest().strip_prefix('"')?;
        let (plain, rest) = inside.split_at(memchr2(b'"', b'\\', inside.as_bytes())?);
        if rest.starts_with('"') {
            return Some(plain.into());
        }
        serde_json::Deserializer::from_str(self.rest())
            .deserialize_bytes(LossyText)
            .ok()
            .map(Cow::from)
    }

    /// A string that needs no escapes, such as a type. Anything else is empty.
    pub fn plain_str(self) -> &'a str {
        let inside = self.rest().strip_prefix('"').unwrap_or_default();
        &inside[..memchr2(b'"', b'\\', inside.as_bytes()).unwrap_or(0)]
    }

    /// Whether this is a string that opens with `words`, which must need no escapes. It is not decoded for that.
    pub fn starts_with(self, words: &str) -> bool {
        let mut inside = self.rest().strip_prefix('"').unwrap_or_default();
        while let Some(rest) = [" ", "\\n", "\\r", "\\t"]
            .iter()
            .find_map(|blank| inside.strip_prefix(blank))
        {
            inside = rest;
        }
        inside.starts_with(words)
    }

    fn next_item(self) -> Option<Self> {
        let (end, mark) = if self.is_object() || self.is_array() {
            (
                self.marks.get(self.last_mark())?.offset as usize + 1,
                self.last_mark() + 1,
            )
        } else {
            let mut values =
                serde_json::Deserializer::from_str(self.rest()).into_iter::<IgnoredAny>();
            values.next()?.ok()?;
            (self.offset + values.byte_offset(), self.mark)
        };
        let comma = self.value_at(end, mark);
        (comma.first_byte() == Some(b',')).then(|| self.value_at(comma.offset + 1, mark))
    }

    fn value_at(self, from: usize, mark: usize) -> Self {
        Self {
            offset: self.line.len() - self.line.as_bytes()[from..].trim_ascii_start().len(),
            mark,
            ..self
        }
    }

    fn last_mark(self) -> usize {
        self.marks
            .get(self.mark)
            .map_or(self.mark, |mark| mark.closing_index as usize)
    }

    fn first_byte(self) -> Option<u8> {
        self.line.as_bytes().get(self.offset).copied()
    }

    fn rest(self) -> &'a str {
        &self.line[self.offset..]
    }
}

#[inline(always)]
fn ends_with_key(before_colon: &[u8], key: &str) -> bool {
    let quoted = before_colon
        .len()
        .checked_sub(key.len() + 2)
        .map(|start| &before_colon[start..]);
    matches!(quoted, Some([b'"', name @ .., b'"']) if name == key.as_bytes())
}

/// JavaScript hosts cut text between the halves of a surrogate pair, which serde_json accepts only as bytes.
struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(simdutf8::basic::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes).into(), str::to_owned))
    }
}
