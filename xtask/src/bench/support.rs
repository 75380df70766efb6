//! The tests' sandbox, in which benchmarks lay out their input too.
#![allow(
    dead_code,
    unused_imports,
    reason = "benchmarks use only a share of it"
)]

#[path = "../../../tests/support/claude_files.rs"]
mod claude_files;
#[path = "../../../tests/support/folder.rs"]
mod folder;
#[path = "../../../tests/support/hooks_json.rs"]
mod hooks_json;
#[path = "../../../tests/support/output.rs"]
mod output;
#[path = "../../../tests/support/sandbox.rs"]
mod sandbox;
#[path = "../../../tests/support/shared.rs"]
mod shared;
#[path = "../../../tests/support/snapshot.rs"]
mod snapshot;

pub use folder::Folder;
pub use hooks_json::{handlers, hooks};
pub use output::{Output, feed, json_lines};
pub use sandbox::{Sandbox, find_tool};
pub use serde_json::{Value, json};
pub use shared::shared;
