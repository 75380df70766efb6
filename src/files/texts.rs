//! One copy of each text, however many hooks run it and however many findings point into it.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;

use super::budget::Cached;

pub fn shared_text(text: &str) -> Rc<str> {
    thread_local!(static KNOWN: RefCell<HashMap<u64, Cached<str>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        let hash = known.hasher().hash_one(text);
        if let Some(shared) = known.get(&hash).and_then(Cached::get).filter(|shared| **shared == *text) {
            return shared;
        }
        let shared = text.into();
        known.insert(hash, Cached::new(&shared, text.len()));
        shared
    })
}
