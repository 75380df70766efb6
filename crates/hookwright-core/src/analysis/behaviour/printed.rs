//! What has been printed on the way to some point of a hook.

use super::facts::Reach;
use super::place::Place;

/// How many prints are followed for one hook.
pub(super) const MAX_PRINTS: usize = 512;

/// A set of indexes of prints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct PrintSet([u128; MAX_PRINTS / 128]);

impl PrintSet {
    pub fn insert(&mut self, index: usize) {
        self.0[index / 128] |= 1 << (index % 128);
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 128] & (1 << (index % 128)) != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn starting_at(self, start: usize) -> Self {
        Self(std::array::from_fn(|word| {
            let shift = start.saturating_sub(word * 128) as u32;
            self.0[word] & u128::MAX.checked_shl(shift).unwrap_or(0)
        }))
    }

    /// The members, of which all are below `count`.
    pub fn indexes(&self, count: usize) -> Vec<usize> {
        (0..count).filter(|index| self.contains(*index)).collect()
    }
}

/// How the reader came to where it is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Trail {
    /// Printed on every way here.
    pub certain: PrintSet,
    /// Printed on some way here.
    pub possible: PrintSet,
    pub reach: Reach,
    /// How many prints there were when the innermost branch began.
    pub branch_start: usize,
    /// On some way here the hook has missed a program that this machine lacks.
    pub is_past_miss: bool,
    /// On some way here it has started a program or given an answer.
    pub has_worked: bool,
}

/// The point at which a number was chosen that may become the exit code. It keeps the code together with the message
/// that goes with it, when several `return`s lead to one `exit`.
#[derive(Debug, Clone)]
pub(super) struct Choice {
    pub place: Place,
    pub trail: Trail,
    /// The prints from this index on come after the choice, and are not alternatives to it.
    pub resumes_at: usize,
}

impl Choice {
    /// Its trail, carried on to a later point.
    pub fn continued(&self, later: &Trail) -> Trail {
        Trail {
            certain: self.trail.certain.union(later.certain),
            possible: self
                .trail
                .possible
                .union(later.certain)
                .union(later.possible.starting_at(self.resumes_at)),
            ..self.trail
        }
    }
}
