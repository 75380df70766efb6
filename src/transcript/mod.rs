//! What went wrong in past sessions, counted from the hosts' transcripts. Nothing here writes.

mod cause;
mod file_scan;
mod files;
mod hooks;
mod incident;
mod lines;
mod report;
mod scan;
mod since;
mod symptom;
mod turn;

pub use cause::{Cause, HookHistory, attribute_runs};
pub use files::TranscriptFiles;
pub use hooks::HookRecords;
pub use incident::{Incident, IncidentKind, StallOutcome};
pub use report::TranscriptReport;
pub use scan::scan;
pub use since::StartTime;
