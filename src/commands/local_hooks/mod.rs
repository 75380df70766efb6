//! What several verbs share: this machine's hooks, their state, and what is to be repaired.

pub mod binary_copies;
mod broken_launcher;
pub mod context;
pub mod folder_record;
pub mod healing_status;
pub mod hook_state;
pub mod recorded_runs;
pub mod repair_goal;
pub mod slow_starts;
pub mod status_report;
pub mod traced_runs;

pub use context::LocalContext;
pub use healing_status::{HealerState, HealingStatus, healing_status};
pub use hook_state::{Evidence, HookState, hook_states};
pub use recorded_runs::{RecordOptions, add_records, collect_status_with_records};
pub use repair_goal::{RepairGoal, RepairRequest};
pub use status_report::{HookStateCounts, HookStatus, StatusReport, collect_status};
