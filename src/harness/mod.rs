//! Runs hooks as their host would, with no host and no model: `fire`, cases, the contract and `parity`.
//!
//! The model of hooks stays on the main thread. A [`plan::Plan`] is all that a worker needs to run one event.

pub mod case;
mod clause;
pub mod contract;
mod errexit;
mod event_input;
mod execution;
mod failure;
mod findings;
pub mod fire;
mod input_check;
mod names;
mod outcome;
pub mod parity;
mod plan;
mod plugin_copy;
mod runner;
mod settings;
mod suite;
pub mod test;
mod tree;
mod windows_paths;
mod workspace;

pub use execution::HookExecution;
pub use outcome::EventOutcome;
