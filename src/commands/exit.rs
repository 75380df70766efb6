//! The exit codes of the verbs.

use std::process::ExitCode;

use hookwright_run::process::{self, ProcessExit};

/// How a verb for people ends. There is no 2, which a host reads as "block".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// An error-level finding or a failed case remains.
    FaultsRemain,
    /// The job could not be done.
    Error,
    /// As the command that `shell` ran.
    SameAsChild(ProcessExit),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Success => Self::SUCCESS,
            Exit::FaultsRemain => Self::from(1),
            Exit::Error => Self::from(3),
            Exit::SameAsChild(status) => process::exit_like(status),
        }
    }
}
