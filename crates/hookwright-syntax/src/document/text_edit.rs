//! Locations in a text, and edits of it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A range of bytes.
pub type Span = std::ops::Range<usize>;

/// A stretch of a file, with the text needed to show it.
#[derive(Debug, Clone)]
pub struct Location {
    pub file: PathBuf,
    /// The whole file, unless `excerpt` says otherwise.
    pub text: Rc<str>,
    /// Counts from the start of the file.
    pub span: Span,
    pub excerpt: Option<Excerpt>,
}

/// What a [`Location`] remembers of its file once it holds only a piece of one line.
#[derive(Debug, Clone, Copy)]
pub struct Excerpt {
    /// Where that piece starts in the file.
    offset: usize,
    /// The line and column of the span's start.
    start: (usize, usize),
    /// The line and column of the span's end.
    end: (usize, usize),
}

impl Location {
    pub fn new(file: PathBuf, text: Rc<str>, span: Span) -> Self {
        Self {
            file,
            text,
            span,
            excerpt: None,
        }
    }

    /// A file as a whole.
    pub fn file(path: &Path) -> Self {
        Self::new(path.to_owned(), "".into(), 0..0)
    }

    /// Lets go of the file's text, but for what a snippet shows: the part of the span's first line that is near it.
    pub fn shrink_to_excerpt(&mut self) {
        const MARGIN: usize = 400;
        const MAX_MARKED: usize = 1_000;
        if self.excerpt.is_some() {
            return;
        }
        let text = &*self.text;
        let start = text.floor_char_boundary(self.span.start);
        let end = self.span.end.clamp(start, start + MAX_MARKED);
        let from = text.floor_char_boundary(start.saturating_sub(MARGIN));
        let to = text.floor_char_boundary(end + MARGIN);
        let from = text[from..start]
            .rfind('\n')
            .map_or(from, |index| from + index + 1);
        let to = text[start..to].find('\n').map_or(to, |index| start + index);
        self.excerpt = Some(Excerpt {
            offset: from,
            start: self.line_and_column(self.span.start),
            end: self.line_and_column(self.span.end),
        });
        self.text = text[from..to].into();
    }

    /// The span as offsets into `text`. It may reach past the end of an excerpt.
    pub fn span_in_text(&self) -> Span {
        let offset = self.excerpt.map_or(0, |excerpt| excerpt.offset);
        self.span.start.saturating_sub(offset)..self.span.end.saturating_sub(offset)
    }

    /// The line and the column in characters, both from 1, of a byte offset. An excerpt knows only the span's ends.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        if let Some(excerpt) = self.excerpt {
            return if offset < self.span.end {
                excerpt.start
            } else {
                excerpt.end
            };
        }
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (
            memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            line.chars().count() + 1,
        )
    }

    /// Sorts locations by file and position.
    pub fn sort_key(&self) -> (&OsStr, usize) {
        (self.file.as_os_str(), self.span.start)
    }

    /// The text at its span.
    pub fn spanned_text(&self) -> &str {
        self.text.get(self.span_in_text()).unwrap_or_default()
    }

    pub fn line(&self) -> usize {
        self.line_and_column(self.span.start).0
    }
}

/// New text for a span.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(offset..offset, text)
    }

    pub fn remove(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// Whether the two overlap or meet, so that their order would matter.
    pub fn touches(&self, other: &Self) -> bool {
        self.span.start <= other.span.end && other.span.start <= self.span.end
    }
}

/// `text` with all of `edits` made. `None` if two overlap or one lies outside it.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> Option<String> {
    let mut ordered: Vec<_> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut result = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for edit in ordered {
        result.push_str(text.get(copied_up_to..edit.span.start)?);
        result.push_str(&edit.text);
        copied_up_to = edit.span.end;
    }
    result.push_str(text.get(copied_up_to..)?);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_its_place_and_only_its_own_line() {
        let text = format!("one\n{}jq -r\n.x\n", "é".repeat(5_000));
        let mut location = Location::new("x.sh".into(), text.into(), 10_004..10_006);
        location.shrink_to_excerpt();
        assert_eq!(*location.text, "é".repeat(200) + "jq -r");
        assert_eq!(location.spanned_text(), "jq");
        assert_eq!(location.line_and_column(location.span.start), (2, 5_001));
        assert_eq!(location.line_and_column(location.span.end), (2, 5_003));
    }
}
