//! The record of every change to this machine's files. It is written before they are.

mod file;
mod format;
mod home;
mod large_files;
mod modified_times;
mod moves;
mod squash;
mod version_1;

pub use file::JournalFile;
pub use format::{AppendedText, FolderRecord, Journal};
