//! Turns Claude Code's hooks into entries for another host, which start them through the translating launcher.
//! `port` and `vendor` share this. Nothing here changes a file.

mod duplicates;
mod entry;
mod losses;
mod mapping;
pub(crate) mod selector;

pub use duplicates::find_running_copy;
pub use entry::{LeftOut, PortedHook};
pub use losses::losses;
pub use mapping::{is_portable_kind, map_hooks};
