//! The state folder, and what the launcher keeps in it.

mod dir;
mod failures;
mod notices;
mod ownership;
mod probes;
mod storage;
mod terminal_path;

pub use dir::{FORMAT_VERSION, POINTER_FILE, StateDir};
pub use failures::{FailureKind, FailureRecord};
pub use ownership::{create_folders, inherit_owner};
pub(crate) use storage::create_atomically;
pub use storage::{file_name_for, remove_stale, write_atomically};
