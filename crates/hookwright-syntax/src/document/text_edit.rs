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
    pub text: Rc<str>,
    pub span: Span,
}

impl Location {
    /// A file as a whole.
    pub fn file(path: &Path) -> Self {
        Self {
            file: path.to_owned(),
            text: "".into(),
            span: 0..0,
        }
    }

    /// The line and the column in characters, both from 1, of a byte offset.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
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
        self.text.get(self.span.clone()).unwrap_or_default()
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
