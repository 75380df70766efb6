//! Enters what a trace takes in the run's budget of memory. Where there is no more, the trace is cut short.

use super::walk::Walker;

/// A step, and its share of the findings about it.
pub(super) const STATEMENT_BYTES: usize = 800;
/// An argument, or one more part of it.
pub(super) const PART_BYTES: usize = 250;
/// A finding about an argument's quotes or backslashes.
pub(super) const FINDING_BYTES: usize = 1_000;

impl Walker<'_> {
    /// False from the first time on that there is none.
    pub fn take_room(&mut self, bytes: usize) -> bool {
        self.is_full = self.is_full || !self.trace.room.grow(bytes);
        self.trace.is_cut_short |= self.is_full;
        !self.is_full
    }
}
