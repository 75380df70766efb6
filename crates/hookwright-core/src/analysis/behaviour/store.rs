//! Holds every variable and object, and can take back what a branch wrote to them.

use foldhash::HashSet;

use super::value::{Slot, Value};

#[derive(Default)]
pub(super) struct Store {
    values: Vec<Value>,
    /// The slots that every branch can see, wherever they were made.
    shared: HashSet<Slot>,
    /// Each write to an older slot, with the value that it replaced.
    log: Vec<(Slot, Value)>,
    /// The slots from here on were made in the current branch. No other can see them, so their writes are not logged.
    first_young: Slot,
}

/// A point to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    log_length: usize,
    first_young: Slot,
}

impl Store {
    pub fn add(&mut self, value: Value) -> Slot {
        self.values.push(value);
        self.values.len() - 1
    }

    /// Adds a slot that has had this value from the start, as a shell's variable has.
    pub fn add_shared(&mut self, value: Value) -> Slot {
        let slot = self.add(value);
        self.shared.insert(slot);
        slot
    }

    pub fn get(&self, slot: Slot) -> &Value {
        &self.values[slot]
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        let old = std::mem::replace(&mut self.values[slot], value);
        if slot < self.first_young || self.shared.contains(&slot) {
            self.log.push((slot, old));
        }
    }

    /// Writes so that going back does not undo it, unless the slot is written again.
    pub fn set_for_good(&mut self, slot: Slot, value: Value) {
        self.values[slot] = value;
    }

    /// Starts a branch.
    pub fn mark(&mut self) -> Mark {
        let first_young = std::mem::replace(&mut self.first_young, self.values.len());
        Mark {
            log_length: self.log.len(),
            first_young,
        }
    }

    pub fn write_count(&self) -> usize {
        self.log.len()
    }

    /// The slots that were written since `mark`, in order, with what they hold now.
    pub fn writes_since(&self, mark: Mark) -> Vec<(Slot, Value)> {
        let mut slots: Vec<_> = self.log[mark.log_length..]
            .iter()
            .map(|(slot, _)| *slot)
            .collect();
        slots.sort_unstable();
        slots.dedup();
        slots
            .into_iter()
            .map(|slot| (slot, self.values[slot].clone()))
            .collect()
    }

    /// Ends a branch, and takes back its writes.
    pub fn undo(&mut self, mark: Mark) {
        for (slot, old) in self.log.drain(mark.log_length..).rev() {
            self.values[slot] = old;
        }
        self.keep(mark);
    }

    /// Ends a branch, and keeps its writes.
    pub fn keep(&mut self, mark: Mark) {
        self.first_young = mark.first_young;
    }
}
