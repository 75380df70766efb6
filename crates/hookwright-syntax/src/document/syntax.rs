//! The syntaxes that a document can have, and the error of a text that breaks its syntax.

use std::path::Path;

use super::text_edit::{Span, TextEdit};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// The YAML block at the top of a Markdown file.
    Frontmatter,
    Toml,
}

impl Syntax {
    pub fn from_path(path: &Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("md") => Self::Frontmatter,
            Some(extension) if extension.eq_ignore_ascii_case("toml") => Self::Toml,
            _ => Self::Json,
        }
    }

    pub fn language(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Frontmatter => "YAML",
            Self::Toml => "TOML",
        }
    }
}

/// Why a strict parser refuses a document.
#[derive(Debug, Clone)]
pub struct SyntaxError {
    pub span: Span,
    pub cause: String,
    /// The edits that make it valid. Empty unless the text has only one reading.
    pub repair_edits: Vec<TextEdit>,
}

impl SyntaxError {
    /// An error that no edits are known to repair.
    pub(super) fn new(span: Span, cause: impl Into<String>) -> Self {
        Self {
            span,
            cause: cause.into(),
            repair_edits: Vec::new(),
        }
    }
}
