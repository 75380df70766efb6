//! Estimates the memory that one hook's trace takes, and cuts the trace short at a limit.

use super::Step;
use super::walk::Walker;

/// For one hook, with the scripts that it reads.
const MAX_BYTES: usize = 32 << 20;
/// A step, and its share of the findings about it.
pub(super) const STATEMENT_BYTES: usize = 800;
/// An argument, or one more part of it.
pub(super) const PART_BYTES: usize = 250;
/// A finding about an argument's quotes or backslashes.
pub(super) const FINDING_BYTES: usize = 1_000;

impl Walker<'_> {
    /// False from the first time on that there is none.
    pub fn take_room(&mut self, bytes: usize) -> bool {
        self.trace.own_size += bytes;
        self.is_full |= self.trace.own_size + self.size_of_scripts > MAX_BYTES;
        self.trace.is_cut_short |= self.is_full;
        !self.is_full
    }

    /// Counts the texts that a step has read. A script counts once, however often it is run.
    pub fn count_texts(&mut self, step: &Step) {
        if let Some(script) = &step.script {
            let size = script.bytes.as_ref().map_or(0, |bytes| bytes.len())
                + script.text.as_ref().map_or(0, |text| text.size());
            let counted = self
                .trace
                .script_sizes
                .entry(script.path.clone())
                .or_default();
            self.size_of_scripts += size.saturating_sub(*counted);
            *counted = size.max(*counted);
        }
        self.take_room(step.inline.as_ref().map_or(0, |text| text.size()));
    }
}
