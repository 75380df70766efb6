//! Finds hooks, judges them and repairs them.
//!
//! `hosts` read files into an inventory, `rules` judge it against a `target`, and `repair` applies the findings.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod discover;
pub mod fs;
pub mod hosts;
pub mod model;
pub mod port;
pub mod repair;
pub mod rules;
pub mod target;
