//! Repairs a hook in a shared file on this machine only, by intercepting its command.
//!
//! One variable, in a file of this machine's, has the host's shell run a script first. That script hands the commands
//! that it knows to the launcher, and leaves every other command alone. Nothing is put on PATH.

mod connection;
mod discover;
mod route;
mod script;
mod stage;
mod table;
mod undo;

pub use discover::{apply_intercepts, check_intercepts};
pub(super) use route::{is_launcher_only, reroute};
pub(super) use stage::{stage_intercept, stage_variable};
pub use undo::{remove_intercepts, without_connection};
