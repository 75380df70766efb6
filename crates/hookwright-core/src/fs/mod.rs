//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.

pub mod checkout;
mod contents;
mod disk;
mod documents;
mod files;
pub mod git;
mod git_index;
mod intern;
mod memory_budget;
mod staged_change;
mod staging;
mod tracked_files;

pub(crate) use disk::read_uncached;
pub use disk::{MAX_FILE_BYTES, ReadError, read_at_most};
pub use documents::parse_document;
pub use files::Files;
pub use intern::intern_text;
pub use staged_change::StagedChange;
