//! The reasons for which a hook cannot be started.

use std::path::PathBuf;

use hookwright_protocol::{Runtime, VersionRange};

use crate::runtime::ShellError;

/// Why no process could be planned for a hook. It is shown after "could not start: ".
#[derive(Debug, thiserror::Error)]
pub(super) enum PlanError {
    #[error("it names no program")]
    NoProgram,
    #[error("`{0}` is not installed")]
    NotInstalled(String),
    #[error("{0} does not exist")]
    MissingFile(PathBuf),
    #[error("{0} is a folder")]
    IsFolder(PathBuf),
    #[error("{0} runs only on Windows")]
    WindowsOnly(PathBuf),
    #[error("{0} has Windows line ends, which `hookwright patch` repairs")]
    WindowsLineEnds(PathBuf),
    #[error("no working {} was found on this machine", .0.display_name())]
    NoRuntime(Runtime),
    #[error("no working {name} {0} was found on this machine", name = Runtime::Python.display_name())]
    NoPythonInRange(VersionRange),
    #[error("jq is not installed, and this slim launcher has none built in")]
    NoJq,
    #[error("no folder can be written to supply `{0}`")]
    ShimNotWritable(String),
    #[error(transparent)]
    Shell(#[from] ShellError),
}
