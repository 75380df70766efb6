//! The reasons for which jq gives up, and its exit codes.

use std::fmt::Display;

use super::files::ReadError;
use super::json::JsonError;

pub(super) const EXIT_UNSUPPORTED: u8 = 3;
pub(super) const EXIT_FAILED: u8 = 5;

/// Why jq gave up. None exits 2, as the real one sometimes does: under `set -e` that would block a tool.
#[derive(Debug, thiserror::Error)]
pub(super) enum JqError {
    /// A flag or a filter that is not understood.
    #[error("{0} (this is hookwright's built-in jq)")]
    Unsupported(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the input is not JSON: {0}")]
    InvalidInput(JsonError),
    #[error("an argument is not JSON: {0}")]
    InvalidArgument(JsonError),
    #[error("{file}: {error}")]
    InvalidFile { file: String, error: JsonError },
}

impl JqError {
    pub(super) fn unsupported(what: impl Display) -> JqError {
        JqError::Unsupported(format!("{what} is not supported"))
    }

    pub(super) fn exit_code(&self) -> u8 {
        match self {
            JqError::Unsupported(_) => EXIT_UNSUPPORTED,
            _ => EXIT_FAILED,
        }
    }
}
