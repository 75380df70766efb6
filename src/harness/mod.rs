//! Runs hooks as their host would, with no host and no model: `fire`, cases, the contract and `parity`.
//!
//! The model of hooks stays on the main thread. A [`plan::Plan`] is all that a worker needs to run one event.

pub mod case;
pub mod contract;
pub mod fire;
mod names;
mod occasion;
mod outcome;
pub mod parity;
mod plan;
mod settings;
mod stage;
mod subject;
mod suite;
pub mod test;
mod tree;

pub use outcome::{Outcome, Skipped};
pub use plan::Run;
