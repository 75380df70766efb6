//! Keeps one copy of each text, however many hooks run it and however many findings point into it.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hookwright_syntax::cache::Cache;

pub fn intern_text(text: &str) -> Rc<str> {
    thread_local!(static CACHE: RefCell<Cache<u64, str>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        let hash = FixedState::default().hash_one(text);
        if let Some(shared) = cache.get(&hash).filter(|shared| **shared == *text) {
            return shared;
        }
        let shared = text.into();
        cache.insert(hash, &shared, text.len());
        shared
    })
}
