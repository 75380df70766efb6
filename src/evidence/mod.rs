//! What the records of the hosts and of the launcher show of each hook as it is now. Nothing here writes.

mod attribution;
mod changes;
mod finding;
mod judge;
mod launcher;
mod record;
mod scope;
mod subject;
mod traced;

pub use attribution::visit_certain_runs;
pub use finding::{CURL_ERRORS, describe_failure, failing_hook_finding};
pub use judge::judge_hooks;
pub use record::{Failure, HookRecord, Recovery};
pub use scope::project_of;
pub use subject::{CodeByHook, HostHooks};
