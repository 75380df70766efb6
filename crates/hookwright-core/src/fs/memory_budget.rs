//! How much a run may hold in memory of configuration files: hooks files, settings, `.gitignore` and git's index.
//!
//! Every hook keeps its file's tree for the whole run, so only a cap on all of them together bounds the memory. Each is
//! entered here with an estimate of its size, and counts for as long as something uses it. A reader asks for room
//! first. Where there is none it reads nothing, and a finding says so. Scripts are never entered here.
#![allow(
    clippy::missing_const_for_thread_local,
    reason = "on Windows it is raised for values that are const"
)]

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// The rest of the 200 MB that a run may take is for scripts, traces, findings and output.
const MAX_TOTAL_BYTES: usize = 80 << 20;
/// Large things stop earlier, so that one plugin with huge files leaves room for its neighbours.
const MAX_TOTAL_BYTES_FOR_LARGE_VALUE: usize = 72 << 20;
const LARGE_VALUE_BYTES: usize = 256 << 10;
/// After this much has been entered, what nothing uses is dropped.
const EVICT_AFTER_BYTES: usize = 24 << 20;
/// What an entry here, and its key in a cache, take by themselves.
const OVERHEAD: usize = 256;

struct BudgetEntry {
    size: usize,
    /// Owns the value.
    is_in_use: Box<dyn Fn() -> bool>,
}

thread_local! {
    static ENTRIES: RefCell<Vec<BudgetEntry>> = const { RefCell::new(Vec::new()) };
    static TOTAL: Cell<usize> = const { Cell::new(0) };
    static BYTES_SINCE_EVICTION: Cell<usize> = const { Cell::new(0) };
}

/// Whether a thing of this size may be made.
pub fn fits_in_budget(size: usize) -> bool {
    can_grow_by(size, size)
}

fn can_grow_by(more: usize, whole: usize) -> bool {
    let ceiling = if whole > LARGE_VALUE_BYTES {
        MAX_TOTAL_BYTES_FOR_LARGE_VALUE
    } else {
        MAX_TOTAL_BYTES
    };
    if TOTAL.get() + more > ceiling || BYTES_SINCE_EVICTION.get() > EVICT_AFTER_BYTES {
        evict_unused();
    }
    TOTAL.get() + more <= ceiling
}

/// The newest go first, since they may be all that uses an older one.
fn evict_unused() {
    let mut entries = ENTRIES.take();
    entries.reverse();
    entries.retain(|entry| {
        let is_in_use = (entry.is_in_use)();
        if !is_in_use {
            TOTAL.set(TOTAL.get() - entry.size);
        }
        is_in_use
    });
    entries.reverse();
    ENTRIES.set(entries);
    BYTES_SINCE_EVICTION.set(0);
}

/// A cache's handle on a value. The value stays while it is in use, and after that until its room is needed.
pub struct Cached<T: ?Sized>(Weak<Rc<T>>);

impl<T: ?Sized + 'static> Cached<T> {
    pub fn new(value: &Rc<T>, size: usize) -> Self {
        // A weak pointer to the value itself would keep the memory of a slice.
        let (owner, size) = (Rc::new(value.clone()), size + OVERHEAD);
        let cached = Self(Rc::downgrade(&owner));
        let is_in_use = Box::new(move || Rc::<T>::strong_count(&owner) > 1);
        ENTRIES.with_borrow_mut(|entries| entries.push(BudgetEntry { size, is_in_use }));
        TOTAL.set(TOTAL.get() + size);
        BYTES_SINCE_EVICTION.set(BYTES_SINCE_EVICTION.get() + size);
        cached
    }

    pub fn get(&self) -> Option<Rc<T>> {
        self.0.upgrade().map(|owner| Rc::clone(&*owner))
    }
}

/// Room for a value that grows. It is given back when this is dropped.
#[derive(Debug, Default)]
pub struct MemoryReservation(usize);

impl MemoryReservation {
    /// Takes more, unless there is none.
    pub fn try_grow(&mut self, more: usize) -> bool {
        /// No one value may crowd out all others.
        const LARGEST: usize = 32 << 20;
        if self.0 + more > LARGEST || !can_grow_by(more, self.0 + more) {
            return false;
        }
        self.0 += more;
        TOTAL.set(TOTAL.get() + more);
        true
    }
}

impl Drop for MemoryReservation {
    fn drop(&mut self) {
        TOTAL.set(TOTAL.get() - self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_takes_room_and_what_is_not_gives_it_back() {
        let value: Rc<str> = "a".into();
        let cached = Cached::new(&value, MAX_TOTAL_BYTES_FOR_LARGE_VALUE);
        assert!(!fits_in_budget(LARGE_VALUE_BYTES + 1) && fits_in_budget(LARGE_VALUE_BYTES));
        assert_eq!(cached.get(), Some(value.clone()));
        drop(value);
        assert!(fits_in_budget(LARGE_VALUE_BYTES + 1));
        assert_eq!(cached.get(), None);

        let mut rooms = [
            MemoryReservation::default(),
            MemoryReservation::default(),
            MemoryReservation::default(),
        ];
        assert_eq!(
            rooms.each_mut().map(|room| room.try_grow(30 << 20)),
            [true, true, false]
        );
        drop(rooms);
        assert!(fits_in_budget(MAX_TOTAL_BYTES_FOR_LARGE_VALUE));
    }
}
