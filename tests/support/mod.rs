//! What all the tests share: a private machine in a temporary folder, and the product run inside it.
#![allow(
    dead_code,
    unused_imports,
    reason = "each test binary uses its own share"
)]

mod claude_files;
mod codex_files;
mod copilot_files;
mod findings;
mod five_hooks;
mod folder;
mod gemini_files;
mod hooks_json;
mod leak;
mod output;
mod paths;
mod product;
mod sandbox;
mod shared;
mod shell;
mod snapshot;
mod start_hook;
mod stub;

pub use findings::labels;
pub use folder::Folder;
pub use hooks_json::{handlers, hooks};
pub use leak::leaked_call;
pub use output::{Output, feed, json_lines};
pub use paths::{in_json, native, path_list, slashed};
pub use product::PRODUCT;
pub use sandbox::{Sandbox, exe, find_tool, git_bash};
pub use serde_json::{Value, json};
pub use shared::shared;
pub use snapshot::Snapshot;
