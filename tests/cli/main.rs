//! Black-box tests of the binary that need nothing but Rust.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod changes;
mod check;
mod compatibility;
mod copilot;
mod cursor;
mod demo_plugin;
mod fast_start;
mod guard;
mod harness;
mod heal;
mod heal_reuse;
mod hostile;
mod install;
mod launcher;
mod patch;
mod port;
mod properties;
mod readme;
mod report;
mod restore;
mod rule_examples;
mod sandbox;
mod screens;
mod snapshots;
mod switch;
mod trace;
mod vendor;
mod vendor_for;
