//! Tests against the real hosts, runtimes and Wine. They need the lab: `cargo xtask lab`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod lab;
#[path = "../support/mod.rs"]
mod support;

mod author;
mod changes;
mod codex_approvals;
mod codex_repairs;
mod conformance;
mod contract;
mod copilot;
mod drivers;
mod evidence;
mod fast_start;
mod gemini_repairs;
mod guard;
mod healing;
mod host_path;
mod interrupted;
mod launcher;
mod port;
mod recorded;
mod repairs;
mod report;
mod shared_files;
mod trace;
