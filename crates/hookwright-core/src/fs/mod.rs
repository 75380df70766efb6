//! A cached view of the disk, with changes staged on top of it.
//!
//! Repairs are staged here and judged again before anything is written, so `--dry-run` shows exactly what a
//! real run writes.
//!
//! `heal` reuses a result while the view still gives the answers that it rests on. So the analysis and the rules must
//! ask the view, and never the disk itself.

mod answers;
pub mod checkout;
mod contents;
mod disk;
mod documents;
mod files;
pub mod git;
mod git_index;
mod intern;
mod memory_budget;
mod replay;
mod staged_change;
mod staging;
mod tracked_files;

pub use answers::{FileAnswers, digest};
pub(crate) use disk::read_uncached;
pub use disk::{MAX_FILE_BYTES, ReadError, read_at_most};
pub use documents::parse_document;
pub use files::Files;
pub use intern::intern_text;
pub use staged_change::{Staged, StagedChange};
