//! The launcher: starts a hook on whatever this machine has.

mod environment;
mod files;
pub mod intercept;
pub mod launch;
pub mod process;
pub mod runtime;
pub mod state;
