//! Reads a configuration file into a [`Document`], within the run's budget of memory.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_protocol::keys::entry::HOOKS;
use hookwright_syntax::document::Document;

use super::disk::ReadError;
use super::files::Files;
use super::memory_budget::{Cached, fits_in_budget};

/// Parses a configuration file's bytes, outside the budget. Of a Markdown file, only the hooks are read.
pub fn parse_document(path: &Path, bytes: &[u8]) -> Document {
    Document::parse(path, bytes, HOOKS)
}

impl Files {
    /// Parses a file. The last result for each path is kept: a file is read again for each target and each round of repairs.
    pub fn document(&self, path: &Path) -> Result<Rc<Document>, ReadError> {
        thread_local!(static CACHE: RefCell<HashMap<OsString, Cached<Document>>> = RefCell::default());
        let bytes = self.read(path)?;
        CACHE.with_borrow_mut(|cache| {
            let last = cache.get(path.as_os_str()).and_then(Cached::get);
            if let Some(document) = last.filter(|document| document.bytes == bytes) {
                return Ok(document);
            }
            let unparsed = Document::decode(path, bytes, HOOKS);
            let tree_size = unparsed.estimate_tree_size()?;
            // A document keeps its bytes, and a repair stages a second copy of them.
            let size = tree_size + 2 * unparsed.bytes.len();
            if !fits_in_budget(size) {
                return Err(ReadError::OverBudget);
            }
            let document = Rc::new(unparsed.with_tree());
            cache.insert(path.into(), Cached::new(&document, size));
            Ok(document)
        })
    }

    /// The JSON file as a host reads it that strips comments first.
    pub fn document_allowing_comments(&self, path: &Path) -> Result<Rc<Document>, ReadError> {
        let strict = self.document(path)?;
        if strict.syntax_error.is_none() {
            return Ok(strict);
        }
        let size = strict.estimate_tree_size()?;
        if !fits_in_budget(size) {
            return Err(ReadError::OverBudget);
        }
        let document = Rc::new(strict.allowing_comments());
        // No cache keeps this one, but it counts against the budget while it is in use.
        Cached::new(&document, size);
        Ok(document)
    }
}
