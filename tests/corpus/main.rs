//! Tests over the corpus. The commands in other people's real hook files are never run.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod check;
mod configs;
mod guard;
mod jq;
mod patch;
mod pinned;
mod reports;
