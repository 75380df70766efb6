//! The report on past sessions, for people and as JSON.

mod chart;
mod hooks;
mod json;
mod progress;
mod text;

pub use json::json;
pub use progress::Progress;
pub use text::text;

use crate::report::{Report, Since, TracedHook};

/// How many days the chart and `recent_days` hold.
const RECENT_DAYS: usize = 14;

pub struct View<'a> {
    pub report: &'a Report,
    pub hooks: &'a [TracedHook],
    pub since: Since,
    /// Whether to name every incident and every hook.
    pub lists: bool,
}
