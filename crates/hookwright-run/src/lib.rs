//! The launcher: starts a hook on whatever this machine has.
//!
//! Imports point down this list: `launch`, `entry`, `state`, `machine`.

pub mod entry;
pub mod launch;
pub mod machine;
pub mod state;
