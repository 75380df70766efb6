//! What went wrong in past sessions, counted from the hosts' transcripts. Nothing here writes.

mod accident;
mod cause;
mod file_scan;
mod files;
mod hooks;
mod incident;
mod lines;
mod recent;
mod report;
mod runs;
mod scan;
mod since;
pub mod symptom;
mod turn;

pub use cause::{Cause, HookHistory, LocalHook, attribute_runs, unwrap_launcher_command};
pub use files::TranscriptFiles;
pub use hooks::{HookRecords, RunStats};
pub use incident::{Incident, IncidentKind, StallOutcome};
pub use recent::{CLOCK_TOLERANCE, RecentSession, TimedRun, recent_sessions};
pub use report::TranscriptReport;
pub use runs::{LOOP_BLOCKS, RunResult, judge_run};
pub use scan::scan;
pub use since::StartTime;
