//! Bounds the memory that a run spends on configuration files: hooks files, settings, `.gitignore` and git's index.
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

/// The rest of the 200 MB that a run may take is for scripts, analyses, findings and output.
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
    /// Tells whether anything else holds the value. It also keeps the value alive.
    is_in_use: Box<dyn Fn() -> bool>,
}

thread_local! {
    static ENTRIES: RefCell<Vec<BudgetEntry>> = const { RefCell::new(Vec::new()) };
    static TOTAL: Cell<usize> = const { Cell::new(0) };
    static BYTES_SINCE_EVICTION: Cell<usize> = const { Cell::new(0) };
}

/// Whether the budget has room for a new value of this size.
pub(super) fn fits_in_budget(size: usize) -> bool {
    can_grow_by(size, size)
}

fn can_grow_by(more: usize, value_size: usize) -> bool {
    let ceiling = if value_size > LARGE_VALUE_BYTES {
        MAX_TOTAL_BYTES_FOR_LARGE_VALUE
    } else {
        MAX_TOTAL_BYTES
    };
    if TOTAL.get() + more > ceiling || BYTES_SINCE_EVICTION.get() > EVICT_AFTER_BYTES {
        evict_unused();
    }
    TOTAL.get() + more <= ceiling
}

/// Drops the values that nothing uses. The newest go first, since they may be all that uses an older one.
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
pub(super) struct Cached<T: ?Sized>(Weak<Rc<T>>);

impl<T: ?Sized + 'static> Cached<T> {
    pub fn new(value: &Rc<T>, size: usize) -> Self {
        // A weak pointer to the value itself would keep the memory of a slice.
        let owner = Rc::new(value.clone());
        let size = size + OVERHEAD;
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
pub(super) struct MemoryReservation(usize);

impl MemoryReservation {
    /// Reserves `more` bytes, and says whether there was room for them.
    pub fn try_grow(&mut self, more: usize) -> bool {
        /// No one value may crowd out all others.
        const MAX_RESERVATION_BYTES: usize = 32 << 20;
        if self.0 + more > MAX_RESERVATION_BYTES || !can_grow_by(more, self.0 + more) {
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

        let mut reservations = [
            MemoryReservation::default(),
            MemoryReservation::default(),
            MemoryReservation::default(),
        ];
        assert_eq!(
            reservations
                .each_mut()
                .map(|reservation| reservation.try_grow(30 << 20)),
            [true, true, false]
        );
        drop(reservations);
        assert!(fits_in_budget(MAX_TOTAL_BYTES_FOR_LARGE_VALUE));
    }
}
