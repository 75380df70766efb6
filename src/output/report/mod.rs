//! The report on past sessions, for people and as JSON.

mod chart;
mod hooks;
mod json;
mod progress;
mod text;

use crate::transcript::{HookHistory, StartTime, TranscriptReport};

pub use json::json;
pub use progress::ScanProgressBar;
pub use text::text;

/// How many days the chart and `recent_days` hold.
const RECENT_DAYS: usize = 14;

pub struct ReportView<'a> {
    pub report: &'a TranscriptReport,
    pub hooks: &'a [HookHistory],
    pub since: StartTime,
    /// Whether to name every incident and every hook.
    pub lists_all: bool,
}
