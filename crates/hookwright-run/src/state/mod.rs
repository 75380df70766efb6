//! The state folder, and what the launcher keeps in it.

mod failures;
mod notices;
mod ownership;
mod probes;

use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_protocol::Os;

use crate::runtime::{Environment, private_temp_folder, set_mode};

pub use failures::{FailureKind, FailureRecord};
pub use ownership::{create_folders, inherit_owner};

/// The version of every format that the launcher stores.
pub const FORMAT_VERSION: u32 = 1;

/// Tells a state folder from any other that has a `bin`, such as `~/.cargo`.
const MARKER_FILE: &str = ".hookwright-state";
/// Beside the `bin` of a copy that lives elsewhere, this file names the state folder.
pub const POINTER_FILE: &str = "state-folder";

/// The folder that holds the launcher's copy, the journal, the probe cache and the records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateDir {
    dir: PathBuf,
}

impl StateDir {
    /// `HOOKWRIGHT_HOME`, else the state folder that this copy belongs to, else `~/.hookwright`.
    pub fn locate(environment: &Environment) -> Option<StateDir> {
        let moved = environment
            .var("HOOKWRIGHT_HOME")
            .and_then(|dir| std::path::absolute(dir).ok());
        let dir = moved
            .or_else(state_dir_of_current_exe)
            .or_else(|| Some(environment.home()?.join(".hookwright")))?;
        Some(StateDir { dir })
    }

    /// The places that the launcher may write to, best first: the state folder, then a temporary one.
    pub fn with_fallback(environment: &Environment) -> impl Iterator<Item = StateDir> {
        let temporary = std::iter::once_with(|| {
            Some(StateDir {
                dir: private_temp_folder(environment)?,
            })
        });
        StateDir::locate(environment)
            .into_iter()
            .chain(temporary.flatten())
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The copy of hookwright that repaired hooks name.
    pub fn launcher_path(&self) -> PathBuf {
        self.dir
            .join("bin")
            .join(Os::CURRENT.executable_name("hookwright"))
    }

    /// Makes the folder, and marks it so that the launcher in it finds it without `HOOKWRIGHT_HOME`.
    pub fn create(&self) -> io::Result<()> {
        let mark = self.dir.join(MARKER_FILE);
        if mark.exists() {
            Ok(())
        } else {
            write_atomically(&mark, format!("{FORMAT_VERSION}\n").as_bytes(), 0o600)
        }
    }
}

fn state_dir_of_current_exe() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    let dir = program
        .parent()
        .filter(|bin| bin.ends_with("bin"))?
        .parent()?;
    if dir.ends_with(".hookwright") || dir.join(MARKER_FILE).exists() {
        return Some(dir.to_owned());
    }
    let named = PathBuf::from(fs::read_to_string(dir.join(POINTER_FILE)).ok()?);
    // After a home is renamed, the pointer names a place in the old one.
    (named.is_absolute() && named.parent()?.is_dir()).then_some(named)
}

/// Hooks run in parallel, so a file appears whole or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    create_atomically(path, |draft| {
        fs::write(draft, bytes).and_then(|()| set_mode(draft, mode))
    })
}

/// Lets `make` build a file under another name, and then renames it to `path`.
pub(crate) fn create_atomically(
    path: &Path,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_folders(folder)?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let made = make(&draft).inspect(|()| inherit_owner(&draft, folder));
    made.and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A short file name for any text (FNV-1a), the same in every release.
pub fn file_name_for(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// Removes the files in `folder` that were last written more than a week ago.
pub fn remove_stale(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|found| found.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > failures::RETENTION) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
