//! Reads a configuration file into a [`Document`], within the run's budget of memory.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_syntax::document::Document;

use super::memory_budget::{Cached, fits_in_budget};
use super::{Files, ReadError};

impl Files {
    /// The last result for each path is kept: a file is read again for each machine and each round of repairs.
    pub fn document(&self, path: &Path) -> Result<Rc<Document>, ReadError> {
        thread_local!(static KNOWN: RefCell<HashMap<OsString, Cached<Document>>> = RefCell::default());
        let bytes = self.read(path)?;
        KNOWN.with_borrow_mut(|known| {
            let last = known.get(path.as_os_str()).and_then(Cached::get);
            if let Some(document) = last.filter(|document| document.bytes == bytes) {
                return Ok(document);
            }
            let unparsed = Document::decode(path, bytes);
            let tree = unparsed
                .estimate_tree_size()
                .map_err(ReadError::PastLimit)?;
            // A document keeps its bytes, and a repair stages a second copy of them.
            let size = tree + 2 * unparsed.bytes.len();
            if !fits_in_budget(size) {
                return Err(ReadError::OVER_BUDGET);
            }
            let document = Rc::new(unparsed.with_tree());
            known.insert(path.into(), Cached::new(&document, size));
            Ok(document)
        })
    }

    /// The JSON file as a host reads it that strips comments first.
    pub fn document_allowing_comments(&self, path: &Path) -> Result<Rc<Document>, ReadError> {
        let strict = self.document(path)?;
        if strict.syntax_error.is_none() {
            return Ok(strict);
        }
        let size = strict.estimate_tree_size().map_err(ReadError::PastLimit)?;
        if !fits_in_budget(size) {
            return Err(ReadError::OVER_BUDGET);
        }
        let document = Rc::new(strict.allowing_comments());
        Cached::new(&document, size);
        Ok(document)
    }
}
