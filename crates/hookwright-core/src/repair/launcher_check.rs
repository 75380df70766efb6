//! Starts a copy of hookwright once, to learn whether hooks can count on it.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hookwright_protocol::Version;
use hookwright_run::process::{ProcessExit, run_with_timeout};
use hookwright_run::runtime::{is_resource_shortage, mode};

use super::content::sha256_of_file;
use super::write::with_retries;
use crate::target::{LauncherHealth, is_on_noexec_mount};

const START_TIMEOUT: Duration = Duration::from_secs(20);

/// Why a copy of hookwright was not seen to start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LauncherStartError {
    /// The system does not let it start from there, and would not let a fresh copy.
    Forbidden(String),
    /// The try says nothing about the copy, as when the machine is short of processes or memory.
    Unknown(String),
}

impl LauncherStartError {
    /// A sentence without its full stop.
    pub fn explain(&self, path: &Path) -> String {
        let path = path.display();
        match self {
            Self::Forbidden(reason) => format!(
                "hookwright's launcher cannot start from {path}: {reason}. Set HOOKWRIGHT_HOME to a folder from which programs may start"
            ),
            Self::Unknown(reason) => {
                format!("{path} could not be started just now ({reason}). Try again")
            }
        }
    }
}

/// What asking a copy for its version showed.
pub struct LauncherCheck {
    /// What the rules are told. A start that fails for lack of resources says nothing against the copy.
    pub health: LauncherHealth,
    pub(super) start: StartOutcome,
}

pub(super) enum StartOutcome {
    Started,
    /// The copy is missing, damaged or older.
    NeedsCopy,
    /// A fresh copy would do no better.
    Failed(LauncherStartError),
}

impl LauncherCheck {
    pub fn run(path: &Path) -> Self {
        let (health, start) = try_start(path);
        Self { health, start }
    }

    /// Why hooks could not count on a copy in this place, as far as that shows without making one.
    pub fn start_error(&self) -> Option<&LauncherStartError> {
        match &self.start {
            StartOutcome::Failed(error) => Some(error),
            StartOutcome::Started | StartOutcome::NeedsCopy => None,
        }
    }
}

fn try_start(path: &Path) -> (LauncherHealth, StartOutcome) {
    if std::env::current_exe().is_ok_and(|current_exe| current_exe == path) {
        return (LauncherHealth::Healthy, StartOutcome::Started);
    }
    let unusable = if path.exists() {
        LauncherHealth::Damaged
    } else {
        LauncherHealth::Missing
    };
    if is_on_noexec_mount(path) {
        let error = LauncherStartError::Forbidden("its file system is mounted noexec".into());
        return (unusable, StartOutcome::Failed(error));
    }
    if !path.is_file() {
        return (unusable, StartOutcome::NeedsCopy);
    }
    let start = || {
        let mut command = Command::new(path);
        command.arg("--version");
        run_with_timeout(command, START_TIMEOUT, 256)
    };
    let (is_machine_busy, error) =
        match with_retries(start, is_still_being_written, std::thread::sleep) {
            Ok(output) => {
                let printed = String::from_utf8_lossy(&output.stdout.bytes);
                if let Some(version) = printed.trim().strip_prefix("hookwright ") {
                    if Version::find_in(version) < Version::find_in(env!("CARGO_PKG_VERSION")) {
                        return (
                            LauncherHealth::Outdated(version.into()),
                            StartOutcome::NeedsCopy,
                        );
                    }
                    return (LauncherHealth::Healthy, StartOutcome::Started);
                }
                let reason = match output.exit {
                    ProcessExit::TimedOut => "it did not answer in time".into(),
                    ProcessExit::Signalled(signal) => format!("signal {signal} ended it"),
                    ProcessExit::Exited(code) => format!("it exited with {code}"),
                };
                (output.was_busy, LauncherStartError::Unknown(reason))
            }
            Err(error) if lacks_resources(&error) => {
                let error = LauncherStartError::Unknown(error.to_string());
                return (LauncherHealth::Healthy, StartOutcome::Failed(error));
            }
            Err(error) if is_forbidden(&error) => {
                (false, LauncherStartError::Forbidden(error.to_string()))
            }
            Err(error) => (
                is_resource_shortage(&error),
                LauncherStartError::Unknown(error.to_string()),
            ),
        };
    let health = if is_machine_busy {
        LauncherHealth::Healthy
    } else {
        unusable
    };
    if is_identical_copy(path) {
        (health, StartOutcome::Failed(error))
    } else {
        (health, StartOutcome::NeedsCopy)
    }
}

/// A virus scanner holds a new program for a moment, and so does a child that is just being forked.
fn is_still_being_written(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ExecutableFileBusy
        || (cfg!(windows) && error.raw_os_error() == Some(32))
}

fn lacks_resources(error: &io::Error) -> bool {
    // Too many open files, and on Windows no memory, system resources, paging file or quota.
    let codes: &[i32] = if cfg!(windows) {
        &[4, 1450, 1455, 1816]
    } else {
        &[23, 24]
    };
    matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::WouldBlock)
        || error
            .raw_os_error()
            .is_some_and(|code| codes.contains(&code))
}

fn is_forbidden(error: &io::Error) -> bool {
    // A virus scanner's verdict, a need for elevation, a group policy and an application control policy.
    let by_policy = cfg!(windows) && matches!(error.raw_os_error(), Some(225 | 740 | 1260 | 4551));
    error.kind() == ErrorKind::PermissionDenied || by_policy
}

/// Whether a fresh copy would be the same file.
fn is_identical_copy(path: &Path) -> bool {
    let (Ok(current_exe), Ok(metadata)) = (std::env::current_exe(), path.metadata()) else {
        return false;
    };
    mode(&metadata).is_none_or(|mode| mode & 0o555 == 0o555)
        && current_exe
            .metadata()
            .is_ok_and(|original| original.len() == metadata.len())
        && sha256_of_file(path) == sha256_of_file(&current_exe)
}
