//! Estimates the memory that one hook's analysis takes, and cuts the analysis short at a limit.

use super::analyser::Analyser;
use super::step::Step;

/// For one hook, with the scripts that it reads.
const MAX_BYTES: usize = 32 << 20;
/// A step, and its share of the findings about it.
pub(super) const STATEMENT_BYTES: usize = 800;
/// An argument, or one more part of it.
pub(super) const PART_BYTES: usize = 250;
/// A finding about an argument's quotes or backslashes.
pub(super) const FINDING_BYTES: usize = 1_000;

impl Analyser<'_> {
    /// Counts `bytes` against the hook's budget. Returns false from the moment that the budget is used up.
    pub fn reserve_memory(&mut self, bytes: usize) -> bool {
        self.analysis.own_size += bytes;
        self.is_over_budget |= self.analysis.own_size + self.script_bytes > MAX_BYTES;
        self.analysis.is_truncated |= self.is_over_budget;
        !self.is_over_budget
    }

    /// Counts the texts that a step has read. A script counts once, however often it is run.
    pub fn count_texts(&mut self, step: &Step) {
        if let Some(script) = &step.script {
            let size = script.bytes.as_ref().map_or(0, |bytes| bytes.len())
                + script.text.as_ref().map_or(0, |text| text.size());
            let counted = self
                .analysis
                .script_sizes
                .entry(script.path.clone())
                .or_default();
            self.script_bytes += size.saturating_sub(*counted);
            *counted = size.max(*counted);
        }
        self.reserve_memory(step.inline_code.as_ref().map_or(0, |text| text.size()));
    }
}
