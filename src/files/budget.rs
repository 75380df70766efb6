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
const CEILING: usize = 80 << 20;
/// Large things stop earlier, so that one plugin with huge files leaves room for its neighbours.
const CEILING_FOR_LARGE: usize = 72 << 20;
const LARGE: usize = 256 << 10;
/// After this much has been entered, what nothing uses is dropped.
const SWEEP_AFTER: usize = 24 << 20;
/// What an entry here, and its key in a cache, take by themselves.
const OVERHEAD: usize = 256;

struct Entry {
    size: usize,
    /// Owns the value.
    is_in_use: Box<dyn Fn() -> bool>,
}

thread_local! {
    static ENTRIES: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
    static TOTAL: Cell<usize> = const { Cell::new(0) };
    static SINCE_SWEEP: Cell<usize> = const { Cell::new(0) };
}

/// Whether a thing of this size may be made.
pub fn has_room(size: usize) -> bool {
    fits(size, size)
}

fn fits(more: usize, whole: usize) -> bool {
    let ceiling = if whole > LARGE {
        CEILING_FOR_LARGE
    } else {
        CEILING
    };
    if TOTAL.get() + more > ceiling || SINCE_SWEEP.get() > SWEEP_AFTER {
        sweep();
    }
    TOTAL.get() + more <= ceiling
}

/// The newest go first, since they may be all that uses an older one.
fn sweep() {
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
    SINCE_SWEEP.set(0);
}

/// A cache's handle on a value. The value stays while it is in use, and after that until its room is needed.
pub struct Cached<T: ?Sized>(Weak<Rc<T>>);

impl<T: ?Sized + 'static> Cached<T> {
    pub fn new(value: &Rc<T>, size: usize) -> Self {
        // A weak pointer to the value itself would keep the memory of a slice.
        let (owner, size) = (Rc::new(value.clone()), size + OVERHEAD);
        let cached = Self(Rc::downgrade(&owner));
        let is_in_use = Box::new(move || Rc::<T>::strong_count(&owner) > 1);
        ENTRIES.with_borrow_mut(|entries| entries.push(Entry { size, is_in_use }));
        TOTAL.set(TOTAL.get() + size);
        SINCE_SWEEP.set(SINCE_SWEEP.get() + size);
        cached
    }

    pub fn get(&self) -> Option<Rc<T>> {
        self.0.upgrade().map(|owner| Rc::clone(&*owner))
    }
}

/// Room for a value that grows. It is given back when this is dropped.
#[derive(Debug, Default)]
pub struct Room(usize);

impl Room {
    /// Takes more, unless there is none.
    pub fn grow(&mut self, more: usize) -> bool {
        /// No one value may crowd out all others.
        const LARGEST: usize = 32 << 20;
        if self.0 + more > LARGEST || !fits(more, self.0 + more) {
            return false;
        }
        self.0 += more;
        TOTAL.set(TOTAL.get() + more);
        true
    }
}

impl Drop for Room {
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
        let cached = Cached::new(&value, CEILING_FOR_LARGE);
        assert!(!has_room(LARGE + 1) && has_room(LARGE));
        assert_eq!(cached.get(), Some(value.clone()));
        drop(value);
        assert!(has_room(LARGE + 1));
        assert_eq!(cached.get(), None);

        let mut rooms = [Room::default(), Room::default(), Room::default()];
        assert_eq!(
            rooms.each_mut().map(|room| room.grow(30 << 20)),
            [true, true, false]
        );
        drop(rooms);
        assert!(has_room(CEILING_FOR_LARGE));
    }
}
