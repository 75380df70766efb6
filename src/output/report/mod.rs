//! The report on past sessions, for people and as JSON.

mod chart;
mod hooks;
mod json;
mod progress;
mod text;
mod view;

pub use json::json;
pub use progress::ScanProgressBar;
pub use text::text;
pub use view::{HookToday, ReportView};
