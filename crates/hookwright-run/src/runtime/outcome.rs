//! What a runtime is asked for, and what can come of asking.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Version, VersionRange};

use super::probe;

/// A runtime that works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResolvedRuntime {
    pub program: PathBuf,
    /// What must follow the program, such as the `-3` of `py -3`.
    pub args: Vec<String>,
    pub version: Version,
}

impl ResolvedRuntime {
    /// A file that is started although no probe has shown that it works.
    pub fn unverified(program: &Path) -> ResolvedRuntime {
        ResolvedRuntime {
            program: program.to_owned(),
            args: probe::leading_args(program),
            version: Version::default(),
        }
    }
}

/// Why a file was not shown to work. As text, it completes a sentence that starts with the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ProbeFailure {
    /// It does not work, or is not what is wanted.
    #[error("{0}")]
    Fails(String),
    /// It slept until its time was up, as a slow program can too.
    #[error("hangs without answering")]
    Hangs,
    /// The probe says nothing about it.
    #[error("{0}")]
    Unknown(String),
}

impl ProbeFailure {
    pub fn is_certain(&self) -> bool {
        matches!(self, ProbeFailure::Fails(_))
    }
}

/// What a runtime must be good for, beyond starting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RuntimeRequirements<'a> {
    /// The versions of Python that will do.
    pub python: Option<&'a VersionRange>,
    /// The script that it must be able to see.
    pub script: Option<&'a Path>,
}
