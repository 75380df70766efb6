//! A file that might be a runtime, and where it was found.

use std::path::PathBuf;

/// Why a file was considered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CandidateOrigin {
    /// The hook asks for it by name.
    Name,
    /// A variable such as `HOOKWRIGHT_PWSH` names it.
    Variable,
    /// It is the bash of Git for Windows.
    Git,
    Path,
    InstallFolder,
}

impl CandidateOrigin {
    pub fn as_str(self) -> &'static str {
        match self {
            CandidateOrigin::Name => "name",
            CandidateOrigin::Variable => "variable",
            CandidateOrigin::Git => "git",
            CandidateOrigin::Path => "path",
            CandidateOrigin::InstallFolder => "install-folder",
        }
    }
}

/// A file that might be a runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    pub program: PathBuf,
    pub origin: CandidateOrigin,
}
