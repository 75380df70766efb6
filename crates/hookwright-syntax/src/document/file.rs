//! A file's text together with its tree.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::limits::SizeLimitError;
use super::node::Node;
use super::syntax::{Syntax, SyntaxError};
use super::text_edit::{Location, Span, TextEdit, apply_edits};
use super::{frontmatter, json, json_faults, layout, size, toml};
use crate::encoding::Encoding;

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub syntax: Syntax,
    pub encoding: Encoding,
    /// False when some bytes are not valid in `encoding`, so that writing the text back would lose them.
    pub is_lossless: bool,
    pub text: Rc<str>,
    /// The tree, which a text with a syntax error has too if that error has only one reading.
    pub root: Option<Node>,
    pub syntax_error: Option<SyntaxError>,
    /// What it was read from.
    pub bytes: Rc<[u8]>,
    /// The one top-level entry that is read of a Markdown file's YAML.
    frontmatter_key: &'static str,
}

impl Document {
    /// Parses `bytes` in the syntax that `path` implies. Of a Markdown file, only the entry `frontmatter_key` is read.
    ///
    /// A text that is past the limits on size has a syntax error that says so.
    pub fn parse(path: &Path, bytes: &[u8], frontmatter_key: &'static str) -> Self {
        let unparsed = Self::decode(path, bytes.into(), frontmatter_key);
        match unparsed.estimate_tree_size() {
            Ok(_) => unparsed.with_tree(),
            Err(error) => Self {
                syntax_error: Some(SyntaxError::new(0..0, error.to_string())),
                ..unparsed
            },
        }
    }

    /// A document with its text and no tree yet, for a caller that first asks how much memory the tree will take.
    pub fn decode(path: &Path, bytes: Rc<[u8]>, frontmatter_key: &'static str) -> Self {
        let encoding = Encoding::detect(&bytes);
        let (text, is_lossless) = encoding.decode(&bytes);
        Self {
            path: path.to_owned(),
            syntax: Syntax::from_path(path),
            encoding,
            is_lossless,
            text: text.into(),
            root: None,
            syntax_error: None,
            bytes,
            frontmatter_key,
        }
    }

    /// About how many bytes the tree takes, or which limit on size the text is past.
    pub fn estimate_tree_size(&self) -> Result<usize, SizeLimitError> {
        size::estimate_tree_size(self.syntax, &self.text, self.frontmatter_key)
    }

    /// Parses the text of a document that [`Self::decode`] gave.
    pub fn with_tree(self) -> Self {
        let (root, syntax_error) = match self.syntax {
            Syntax::Json => json::parse(&self.text),
            Syntax::Frontmatter => frontmatter::parse(&self.text, self.frontmatter_key),
            Syntax::Toml => toml::parse(&self.text),
        };
        Self {
            root,
            syntax_error,
            ..self
        }
    }

    /// The same JSON, as a reader that strips comments first sees it.
    pub fn allowing_comments(&self) -> Self {
        let (root, syntax_error) = json::parse(&json_faults::without_comments(&self.text));
        Self {
            path: self.path.clone(),
            text: self.text.clone(),
            bytes: self.bytes.clone(),
            root,
            syntax_error,
            ..*self
        }
    }

    /// A top-level value.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.root.as_ref()?.get(key)
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.path.clone(), self.text.clone(), span)
    }

    /// The file's bytes after `edits`, in the encoding and the layout that it has. `None` unless the result can be
    /// read back.
    pub fn apply_edits(&self, edits: &[TextEdit]) -> Option<Vec<u8>> {
        let edited = self.edited(edits)?;
        let root = edited.root.as_ref()?;
        let adjustments = match self.syntax {
            Syntax::Json => layout::whitespace_edits(&self.text, edits, &edited.text, root),
            _ => Vec::new(),
        };
        Some(
            self.encoding
                .encode(&apply_edits(&edited.text, &adjustments)?),
        )
    }

    /// Like [`Self::apply_edits`], and leaves the white space around the edits alone, however long a line grows.
    pub fn apply_edits_verbatim(&self, edits: &[TextEdit]) -> Option<Vec<u8>> {
        let edited = self.edited(edits)?;
        edited.root.is_some().then(|| edited.bytes.to_vec())
    }

    fn edited(&self, edits: &[TextEdit]) -> Option<Self> {
        if !self.is_lossless || self.syntax == Syntax::Toml {
            return None;
        }
        let bytes = self.encoding.encode(&apply_edits(&self.text, edits)?);
        Some(Self::parse(&self.path, &bytes, self.frontmatter_key))
    }
}
