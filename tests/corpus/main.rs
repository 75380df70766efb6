//! Tests over other people's real hook files and bug reports. Their commands are never run.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod check;
mod configs;
mod guard;
mod jq;
mod patch;
mod pinned;
mod reports;
