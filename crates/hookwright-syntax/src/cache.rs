//! A cache that stays small by forgetting what nothing else uses. It never refuses a value.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

/// After this much has been added, what nothing else uses is dropped.
const SWEEP_AFTER: usize = 8 << 20;
/// What an entry and its key take by themselves.
const OVERHEAD: usize = 256;

pub struct Cache<K, T: ?Sized> {
    values: HashMap<K, Rc<T>>,
    added_bytes: usize,
}

impl<K, T: ?Sized> Default for Cache<K, T> {
    fn default() -> Self {
        Self {
            values: HashMap::new(),
            added_bytes: 0,
        }
    }
}

impl<K: Hash + Eq, T: ?Sized> Cache<K, T> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Rc<T>>
    where
        K: Borrow<Q>,
    {
        self.values.get(key).cloned()
    }

    /// `size` is about how many bytes the value takes.
    pub fn insert(&mut self, key: K, value: &Rc<T>, size: usize) {
        self.added_bytes += size + OVERHEAD;
        if self.added_bytes > SWEEP_AFTER {
            self.values.retain(|_, value| Rc::strong_count(value) > 1);
            self.added_bytes = size;
        }
        self.values.insert(key, value.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_keeps_only_what_is_in_use_and_the_newest() {
        let mut cache = Cache::default();
        let used = Rc::new(1);
        cache.insert("used", &used, 0);
        cache.insert("unused", &Rc::new(2), 0);
        cache.insert("large", &Rc::new(3), 2 * SWEEP_AFTER);
        assert_eq!(
            ["used", "unused", "large"].map(|key| cache.get(key).as_deref().copied()),
            [Some(1), None, Some(3)]
        );
    }
}
