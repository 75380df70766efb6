//! A configuration file as a tree that knows where each value stands, so that an edit keeps every other byte.

mod edit;
mod frontmatter;
mod json;
mod json_tree;
mod list;
mod mend;
mod node;
mod splice;
mod toml;

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

pub use node::{Member, Node, Value};
pub use splice::{Place, Span, Splice, apply};

use crate::files::{Encoding, Files, Unreadable};

/// The deepest nesting that is read. Real hook files reach 6.
pub const MAX_DEPTH: usize = 64;
const REMEMBERED: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// The YAML block at the top of a Markdown file.
    Frontmatter,
    Toml,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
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
pub struct Flaw {
    pub span: Span,
    pub cause: String,
    /// The edits that make it valid. Empty unless the text has only one reading.
    pub mends: Vec<Splice>,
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
    pub flaw: Option<Flaw>,
}

impl Document {
    pub fn read(files: &Files, path: &Path) -> Result<Rc<Self>, Unreadable> {
        Ok(Self::remembered(path, files.read(path)?))
    }

    /// Remembers its last answers: a file is parsed again for each machine, each edit and each round of repairs.
    fn remembered(path: &Path, bytes: Rc<[u8]>) -> Rc<Self> {
        type Known = HashMap<OsString, (Rc<[u8]>, Rc<Document>)>;
        thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            if let Some((_, document)) = known.get(path.as_os_str()).filter(|(parsed, _)| *parsed == bytes) {
                return document.clone();
            }
            if known.len() == REMEMBERED {
                known.clear();
            }
            let document = Rc::new(Self::parse(path, &bytes));
            known.insert(path.into(), (bytes, document.clone()));
            document
        })
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Self {
        let (syntax, encoding) = (Syntax::of(path), Encoding::of(bytes));
        let (text, is_lossless) = encoding.decode(bytes);
        let (root, flaw) = match syntax {
            Syntax::Json => json::parse(&text),
            Syntax::Frontmatter => frontmatter::parse(&text),
            Syntax::Toml => toml::parse(&text),
        };
        Self { path: path.to_owned(), syntax, encoding, is_lossless, text: text.into(), root, flaw }
    }

    /// The same JSON, as a host that strips comments first reads it.
    pub fn allowing_comments(&self) -> Self {
        let (root, flaw) = json::parse(&mend::without_comments(&self.text));
        Self { path: self.path.clone(), text: self.text.clone(), root, flaw, ..*self }
    }

    /// A top-level value.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.root.as_ref()?.get(key)
    }

    pub fn place(&self, span: Span) -> Place {
        Place { file: self.path.clone(), text: self.text.clone(), span }
    }

    /// The file's bytes after `splices`, in the encoding that it has. `None` unless the result can be read back.
    pub fn edited(&self, splices: &[Splice]) -> Option<Vec<u8>> {
        let bytes = self.encoding.encode(&apply(&self.text, splices)?);
        let is_readable = Self::remembered(&self.path, bytes[..].into()).root.is_some();
        (self.is_lossless && is_readable && self.syntax != Syntax::Toml).then_some(bytes)
    }
}
