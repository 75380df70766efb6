//! Black-box tests of the binary that need nothing but Rust.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod care;
mod check;
mod compatibility;
mod guard;
mod harness;
mod hostile;
mod launcher;
mod patch;
mod properties;
mod readme;
mod report;
mod sandbox;
mod snapshots;
mod vendor;
