//! What the report is made from, whichever format shows it.

use crate::transcript::{HookHistory, StartTime, TranscriptReport};

/// How many days the chart and `recent_days` hold.
pub(super) const RECENT_DAYS: usize = 14;

pub struct ReportView<'a> {
    pub report: &'a TranscriptReport,
    pub hooks: &'a [HookHistory],
    pub since: StartTime,
    /// Whether to name every incident and every hook.
    pub lists_all: bool,
}
