//! Where in a hook's code something stands.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::{Location, Span};

use crate::analysis::shell_source::ShellSource;
use crate::model::Hook;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceLanguage {
    Shell,
    JavaScript,
    Python,
    PowerShell,
    Jq,
}

#[derive(Debug, Clone)]
pub(super) enum Source {
    Shell(Rc<ShellSource>),
    File(Rc<(PathBuf, Rc<str>)>),
}

#[derive(Debug, Clone)]
pub struct Place {
    pub(super) source: Source,
    pub span: Span,
}

impl Place {
    pub fn location(&self, hook: &Hook) -> Location {
        match &self.source {
            Source::Shell(text) => text.location(hook, &self.span),
            Source::File(file) => Location::new(file.0.clone(), file.1.clone(), self.span.clone()),
        }
    }

    /// `None` in the hook's own command.
    pub fn file(&self) -> Option<&Path> {
        match &self.source {
            Source::Shell(text) => text.file(),
            Source::File(file) => Some(&file.0),
        }
    }

    /// The file's name, for a sentence.
    pub fn file_name(&self) -> String {
        let name = self.file().and_then(Path::file_name);
        name.map_or("the command".into(), |name| {
            name.to_string_lossy().into_owned()
        })
    }

    /// The whole script or command that holds it.
    pub fn whole_text(&self) -> &Rc<str> {
        match &self.source {
            Source::Shell(text) => &text.text,
            Source::File(file) => &file.1,
        }
    }

    pub fn text(&self) -> &str {
        self.whole_text().get(self.span.clone()).unwrap_or_default()
    }

    pub(super) fn with_span(&self, span: Span) -> Self {
        Self {
            source: self.source.clone(),
            span,
        }
    }

    /// The first `part` within it, or else all of it.
    pub fn narrowed_to(&self, part: &str) -> Self {
        match self.text().find(part) {
            Some(offset) => {
                self.with_span(self.span.start + offset..self.span.start + offset + part.len())
            }
            None => self.clone(),
        }
    }

    pub(super) fn is_within(&self, outer: &Self) -> bool {
        outer.span.start <= self.span.start
            && self.span.end <= outer.span.end
            && Rc::ptr_eq(self.whole_text(), outer.whole_text())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.span == other.span && Rc::ptr_eq(self.whole_text(), other.whole_text())
    }
}
