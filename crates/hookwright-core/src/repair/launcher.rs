//! Copies this program to the place from which repaired hooks start it, and sees that it starts from there.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use hookwright_protocol::Version;
use hookwright_run::process::{ProcessExit, run_with_timeout};
use hookwright_run::runtime::{mode, set_mode};
use hookwright_run::state::create_folders;

use super::content::sha256_of_file;
use super::write::{AtomicWriter, with_retries};
use crate::target::is_on_noexec_mount;

const START_TIMEOUT: Duration = Duration::from_secs(20);

/// Why a copy of hookwright was not seen to start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LauncherStartError {
    /// The system does not let it start from there, and would not let a fresh copy.
    Forbidden(String),
    /// The try says nothing about the copy, as when the machine is short of processes or memory.
    Unknown(String),
}

/// What one try showed.
enum StartAttempt {
    Started,
    /// It is missing, damaged or older.
    NeedsCopy,
    Failed(LauncherStartError),
}

/// Why hooks could not count on a copy at `path`, as far as that shows without making one.
pub fn check_launcher_starts(path: &Path) -> Option<LauncherStartError> {
    if let StartAttempt::Failed(reason) = try_start(path) {
        Some(reason)
    } else {
        None
    }
}

/// Makes a copy if what is there is missing, damaged or older. `None` once the copy has been seen to start.
pub fn ensure_launcher_installed(
    writer: &AtomicWriter,
    path: &Path,
) -> anyhow::Result<Option<LauncherStartError>> {
    let mut attempt = try_start(path);
    if matches!(attempt, StartAttempt::NeedsCopy) {
        copy_self(writer, path)
            .with_context(|| format!("cannot copy hookwright to {}", path.display()))?;
        attempt = try_start(path);
    }
    Ok(match attempt {
        StartAttempt::Started => None,
        StartAttempt::NeedsCopy => Some(LauncherStartError::Forbidden(
            "a fresh copy is changed or removed at once".into(),
        )),
        StartAttempt::Failed(reason) => Some(reason),
    })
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

fn try_start(path: &Path) -> StartAttempt {
    if std::env::current_exe().is_ok_and(|current_exe| current_exe == path) {
        return StartAttempt::Started;
    }
    if is_on_noexec_mount(path) {
        return StartAttempt::Failed(LauncherStartError::Forbidden(
            "its file system is mounted noexec".into(),
        ));
    }
    if !path.is_file() {
        return StartAttempt::NeedsCopy;
    }
    let start = || {
        let mut command = Command::new(path);
        command.arg("--version");
        run_with_timeout(command, START_TIMEOUT, 256)
    };
    let reason = match with_retries(start, is_still_being_written, std::thread::sleep) {
        Ok(finished) => {
            let printed = String::from_utf8_lossy(&finished.stdout.bytes);
            match (printed.trim().strip_prefix("hookwright "), finished.exit) {
                (Some(version), _)
                    if Version::find_in(version) < Version::find_in(env!("CARGO_PKG_VERSION")) =>
                {
                    return StartAttempt::NeedsCopy;
                }
                (Some(_), _) => return StartAttempt::Started,
                (None, ProcessExit::TimedOut) => {
                    LauncherStartError::Unknown("it did not answer in time".into())
                }
                (None, ProcessExit::Signalled(signal)) => {
                    LauncherStartError::Unknown(format!("signal {signal} ended it"))
                }
                (None, ProcessExit::Exited(code)) => {
                    LauncherStartError::Unknown(format!("it exited with {code}"))
                }
            }
        }
        Err(error) if lacks_resources(&error) => {
            return StartAttempt::Failed(LauncherStartError::Unknown(error.to_string()));
        }
        Err(error) if is_forbidden(&error) => LauncherStartError::Forbidden(error.to_string()),
        Err(error) => LauncherStartError::Unknown(error.to_string()),
    };
    if is_identical_copy(path) {
        StartAttempt::Failed(reason)
    } else {
        StartAttempt::NeedsCopy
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
            .is_ok_and(|current_exe| current_exe.len() == metadata.len())
        && sha256_of_file(path) == sha256_of_file(&current_exe)
}

fn copy_self(writer: &AtomicWriter, path: &Path) -> io::Result<()> {
    let current_exe = std::env::current_exe()?;
    create_folders(path.parent().unwrap_or(path))?;
    let copy = || {
        writer.replace_with(path, &|| true, &|temp_file, mut file| {
            io::copy(&mut File::open(&current_exe)?, &mut file)?;
            // By its time and size, a later run knows the copy without starting it.
            let _ = current_exe
                .metadata()
                .and_then(|current_exe| file.set_modified(current_exe.modified()?));
            set_mode(temp_file, 0o755)
        })
    };
    // Windows refuses to replace a program that is running, but lets it be renamed.
    let aside = path.with_added_extension("old");
    let _ = fs::remove_file(&aside);
    copy().or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied if fs::rename(path, &aside).is_ok() => {
            copy().inspect_err(|_| drop(fs::rename(&aside, path)))
        }
        _ => Err(error),
    })
}
