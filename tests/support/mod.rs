//! What every test stands on: a private machine in a temporary folder, and the product run inside it.
#![allow(
    dead_code,
    unused_imports,
    reason = "each test binary uses its own share"
)]

mod claude_files;
mod codex_files;
mod findings;
mod folder;
mod gemini_files;
mod hooks_json;
mod leak;
mod output;
mod product;
mod sandbox;
mod shared;
mod snapshot;
mod start_hook;

pub use findings::labels;
pub use folder::Folder;
pub use hooks_json::{handlers, hooks};
pub use leak::leaked_call;
pub use output::{Output, feed, json_lines};
pub use product::PRODUCT;
pub use sandbox::{Sandbox, find_tool};
pub use serde_json::{Value, json};
pub use shared::shared;
pub use snapshot::Snapshot;
