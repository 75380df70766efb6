//! A configuration file as a tree that knows where each value stands, so that an edit keeps every other byte.

mod edit;
mod frontmatter;
mod json;
mod json_faults;
mod json_tree;
mod layout;
mod limits;
mod list;
mod node;
mod text_edit;
mod toml;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::encoding::Encoding;

pub use node::{Member, Node, NodeValue};
pub use text_edit::{Location, Span, TextEdit, apply_edits};

/// The deepest nesting that is read. Real hook files reach 6.
pub const MAX_DEPTH: usize = 64;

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

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub syntax: Syntax,
    pub encoding: Encoding,
    /// False when some bytes are not valid in `encoding`, so that writing the text back would lose them.
    pub is_lossless: bool,
    pub text: Rc<str>,
    /// The tree, also of a flawed text that has only one reading.
    pub root: Option<Node>,
    pub syntax_error: Option<SyntaxError>,
    /// What it was read from.
    pub bytes: Rc<[u8]>,
}

impl Document {
    /// A text that is past the limits on size has a syntax error that says so.
    pub fn parse(path: &Path, bytes: &[u8]) -> Self {
        let unparsed = Self::decode(path, bytes.into());
        match unparsed.estimate_tree_size() {
            Ok(_) => unparsed.with_tree(),
            Err(cause) => Self {
                syntax_error: Some(SyntaxError {
                    span: 0..0,
                    cause: cause.into(),
                    repair_edits: Vec::new(),
                }),
                ..unparsed
            },
        }
    }

    /// A document with its text and no tree yet, for a caller that first asks how much memory the tree will take.
    pub fn decode(path: &Path, bytes: Rc<[u8]>) -> Self {
        let (syntax, encoding) = (Syntax::from_path(path), Encoding::detect(&bytes));
        let (text, is_lossless) = encoding.decode(&bytes);
        let (path, text) = (path.to_owned(), text.into());
        Self {
            path,
            syntax,
            encoding,
            is_lossless,
            text,
            root: None,
            syntax_error: None,
            bytes,
        }
    }

    /// About how many bytes the tree takes, or which limit on size the text is past.
    pub fn estimate_tree_size(&self) -> Result<usize, &'static str> {
        limits::estimate_tree_size(self.syntax, &self.text)
    }

    /// Parses the text of a document that [`Self::decode`] gave.
    pub fn with_tree(self) -> Self {
        let (root, flaw) = match self.syntax {
            Syntax::Json => json::parse(&self.text),
            Syntax::Frontmatter => frontmatter::parse(&self.text),
            Syntax::Toml => toml::parse(&self.text),
        };
        Self {
            root,
            syntax_error: flaw,
            ..self
        }
    }

    /// The same JSON, as a host that strips comments first reads it.
    pub fn allowing_comments(&self) -> Self {
        let (root, flaw) = json::parse(&json_faults::without_comments(&self.text));
        let (path, text, bytes) = (self.path.clone(), self.text.clone(), self.bytes.clone());
        Self {
            path,
            text,
            bytes,
            root,
            syntax_error: flaw,
            ..*self
        }
    }

    /// A top-level value.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.root.as_ref()?.get(key)
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            file: self.path.clone(),
            text: self.text.clone(),
            span,
        }
    }

    /// The file's bytes after `splices`, in the encoding and the layout that it has. `None` unless the result can be
    /// read back.
    pub fn apply_edits(&self, splices: &[TextEdit]) -> Option<Vec<u8>> {
        if !self.is_lossless || self.syntax == Syntax::Toml {
            return None;
        }
        let spliced = Self::parse(
            &self.path,
            &self.encoding.encode(&apply_edits(&self.text, splices)?),
        );
        let root = spliced.root.as_ref()?;
        let adjustments = match self.syntax {
            Syntax::Json => layout::whitespace_edits(&self.text, splices, &spliced.text, root),
            _ => Vec::new(),
        };
        Some(
            self.encoding
                .encode(&apply_edits(&spliced.text, &adjustments)?),
        )
    }
}
