//! Remembers parsed scripts, since many hooks share one and each is judged for several machines.

use std::cell::RefCell;
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::program::Program;
use crate::cache::Cache;

/// A tree takes about this many times the bytes of its text.
pub(crate) const TREE_TO_TEXT: usize = 8;

/// Calls `parse`, unless this text has been parsed in this `mode` before.
pub(crate) fn cached(mode: &str, text: &str, parse: impl FnOnce() -> Program) -> Rc<Program> {
    thread_local!(static CACHE: RefCell<Cache<[u8; 32], Program>> = RefCell::default());
    let key = Sha256::new()
        .chain_update(mode)
        .chain_update([0])
        .chain_update(text)
        .finalize()
        .into();
    if let Some(program) = CACHE.with_borrow(|cache| cache.get(&key)) {
        return program;
    }
    let program = Rc::new(parse());

    CACHE.with_borrow_mut(|cache| cache.insert(key, &program, program.size));
    program
}
