//! The records of hooks' runs: the launcher writes them while tracing is on, and `trace`, `status` and `report` read them.

mod call;
mod ending;
mod event;
mod log;
mod payloads;
mod record;
pub mod recorder;
mod run;
mod switch;
mod waits;

pub use event::{TracedEvent, group_into_events};
pub use log::RunLog;
pub use payloads::PayloadStore;
pub use run::{HookRun, RunSource, RunState, resolve_runs};
pub use switch::TraceSwitch;
pub use waits::{ToolCallWaits, tool_call_waits};
