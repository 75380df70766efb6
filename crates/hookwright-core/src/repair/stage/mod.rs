//! Stages one round of repairs in memory. A repair that collides with another waits for the next round.

mod actions;
mod edits;
mod entry;
mod error;
mod memory;
mod round;

pub use error::StageError;
pub(super) use round::stage_repairs;
