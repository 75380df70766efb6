//! The path and text of a `hookwright.toml`, for errors and findings that point into it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::anyhow;
use hookwright_syntax::document::{Location, Span};

#[derive(Debug, Clone)]
pub struct ConfigSource {
    path: PathBuf,
    text: Rc<str>,
}

impl ConfigSource {
    pub(super) fn new(path: &Path, text: &str) -> Self {
        Self {
            path: path.to_owned(),
            text: text.into(),
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The folder that the file's relative paths start from.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn location(&self, span: Span) -> Location {
        Location::new(self.path.clone(), self.text.clone(), span)
    }

    /// An error that names the file and the line.
    pub fn error_at(&self, span: Span, cause: impl Display) -> anyhow::Error {
        anyhow!(
            "{}, line {}: {}",
            self.path.display(),
            self.location(span).line(),
            cause.to_string().trim()
        )
    }
}
