//! Copies this program to the place from which repaired hooks start it, and sees that it starts from there.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use hookwright_run::machine::process::{Ending, run_briefly};
use hookwright_run::machine::{Version, mode, set_mode};
use hookwright_run::state::create_folders;

use super::Writer;
use super::content::hash_of_file;
use super::write::retried;
use crate::machine::is_on_noexec_mount;

const START_LIMIT: Duration = Duration::from_secs(20);

/// Why a copy of hookwright was not seen to start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoStart {
    /// The system does not let it start from there, and would not let a fresh copy.
    Forbidden(String),
    /// The try says nothing about the copy, as when the machine is short of processes or memory.
    Unknown(String),
}

/// What one try showed.
enum Tried {
    Started,
    /// It is missing, damaged or older.
    NeedsCopy,
    Failed(NoStart),
}

/// Why hooks could not count on a copy at `place`, as far as that shows without making one.
pub fn why_no_start(place: &Path) -> Option<NoStart> {
    if let Tried::Failed(why) = try_start(place) {
        Some(why)
    } else {
        None
    }
}

/// Makes a copy if what is there is missing, damaged or older. `None` once the copy has been seen to start.
pub fn keep_copy(writer: &Writer, place: &Path) -> anyhow::Result<Option<NoStart>> {
    let mut tried = try_start(place);
    if matches!(tried, Tried::NeedsCopy) {
        copy_self(writer, place)
            .with_context(|| format!("cannot copy hookwright to {}", place.display()))?;
        tried = try_start(place);
    }
    Ok(match tried {
        Tried::Started => None,
        Tried::NeedsCopy => Some(NoStart::Forbidden(
            "a fresh copy is changed or removed at once".into(),
        )),
        Tried::Failed(why) => Some(why),
    })
}

impl NoStart {
    /// A sentence without its full stop.
    pub fn explain(&self, place: &Path) -> String {
        let place = place.display();
        match self {
            Self::Forbidden(why) => format!(
                "hookwright's launcher cannot start from {place}: {why}. Set HOOKWRIGHT_HOME to a folder from which programs may start"
            ),
            Self::Unknown(why) => {
                format!("{place} could not be started just now ({why}). Try again")
            }
        }
    }
}

fn try_start(place: &Path) -> Tried {
    if std::env::current_exe().is_ok_and(|own| own == place) {
        return Tried::Started;
    }
    if is_on_noexec_mount(place) {
        return Tried::Failed(NoStart::Forbidden(
            "its file system is mounted noexec".into(),
        ));
    }
    if !place.is_file() {
        return Tried::NeedsCopy;
    }
    let start = || {
        let mut command = Command::new(place);
        command.arg("--version");
        run_briefly(command, START_LIMIT, 256)
    };
    let why = match retried(start, is_still_being_written, std::thread::sleep) {
        Ok(finished) => {
            let printed = String::from_utf8_lossy(&finished.stdout.bytes);
            match (printed.trim().strip_prefix("hookwright "), finished.ending) {
                (Some(version), _)
                    if Version::within(version) < Version::within(env!("CARGO_PKG_VERSION")) =>
                {
                    return Tried::NeedsCopy;
                }
                (Some(_), _) => return Tried::Started,
                (None, Ending::TimedOut) => NoStart::Unknown("it did not answer in time".into()),
                (None, Ending::Signalled(signal)) => {
                    NoStart::Unknown(format!("signal {signal} ended it"))
                }
                (None, Ending::Exited(code)) => NoStart::Unknown(format!("it exited with {code}")),
            }
        }
        Err(error) if lacks_resources(&error) => {
            return Tried::Failed(NoStart::Unknown(error.to_string()));
        }
        Err(error) if is_forbidden(&error) => NoStart::Forbidden(error.to_string()),
        Err(error) => NoStart::Unknown(error.to_string()),
    };
    if is_sound_copy(place) {
        Tried::Failed(why)
    } else {
        Tried::NeedsCopy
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
fn is_sound_copy(place: &Path) -> bool {
    let (Ok(own), Ok(found)) = (std::env::current_exe(), place.metadata()) else {
        return false;
    };
    mode(&found).is_none_or(|mode| mode & 0o555 == 0o555)
        && own.metadata().is_ok_and(|own| own.len() == found.len())
        && hash_of_file(place) == hash_of_file(&own)
}

fn copy_self(writer: &Writer, place: &Path) -> io::Result<()> {
    let own = std::env::current_exe()?;
    create_folders(place.parent().unwrap_or(place))?;
    let copy = || {
        writer.place(place, &|| true, &|draft, mut file| {
            io::copy(&mut File::open(&own)?, &mut file)?;
            // By its time and size, a later run knows the copy without starting it.
            let _ = own
                .metadata()
                .and_then(|own| file.set_modified(own.modified()?));
            set_mode(draft, 0o755)
        })
    };
    // Windows refuses to replace a program that is running, but lets it be renamed.
    let aside = place.with_added_extension("old");
    let _ = fs::remove_file(&aside);
    copy().or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied if fs::rename(place, &aside).is_ok() => {
            copy().inspect_err(|_| drop(fs::rename(&aside, place)))
        }
        _ => Err(error),
    })
}
