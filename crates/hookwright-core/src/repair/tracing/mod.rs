//! Puts the launcher around hooks for `trace on`, in a way that changes nothing, and takes it out again.

mod journal;
mod known_hook;
mod need;
mod stage;

pub use journal::TraceJournal;
pub use known_hook::{KnownHook, command_key, form_key};
pub use need::{TracingNeed, tracing_need};
pub use stage::{stage_tracing, stage_untracing};
