//! Stages one round of repairs in memory. A repair that collides with another waits for the next round.

mod actions;
mod edits;
mod entry;
mod memory;
mod round;

pub(super) use entry::new_wrapper;
pub(super) use round::stage_repairs;
