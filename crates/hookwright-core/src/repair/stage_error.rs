//! The reasons why a repair cannot be staged.

use std::path::Path;

use crate::fs::ReadError;

/// Each message completes "Not repaired, because". Files are given by their names, without their folders.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StageError {
    #[error(
        "this run has changed as many files as it can hold in memory. Another run goes on from there"
    )]
    MemoryFull,
    #[error("it has to wait for another repair of the same file or hook, which could not be made")]
    Blocked,
    #[error("{0} has a syntax error, which must be repaired first")]
    SyntaxError(String),
    #[error("{0} cannot be read: {1}")]
    Unreadable(String, ReadError),
    #[error("{0} holds bytes that are not valid text")]
    NotText(String),
    #[error("the edit would damage {0}")]
    BadEdit(String),
    #[error("the edit would leave {0} as it is")]
    NoChange(String),
    #[error("{0} is not a plugin's file, and hookwright removes no others")]
    OutsidePlugin(String),
    #[error("the permissions of {0} cannot be read")]
    NoMode(String),
    #[error("the hook has no command to change")]
    NoCommand,
    #[error("there is no launcher whose path can be written into the hook")]
    NoLauncher,
    #[error("{0}")]
    Table(String),
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
