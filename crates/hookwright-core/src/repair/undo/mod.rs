//! Undoes a file's repairs: by its old bytes where nobody has edited it since, and otherwise field by field.

mod error;
mod fields;
mod file;
mod handler_diff;
mod lines;

pub use error::UndoError;
pub(super) use fields::can_undo_by_field;
pub(super) use file::{FileSnapshot, revert_records};
pub use file::{UndoOutcome, undo_file};
