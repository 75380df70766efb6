//! Finds and creates the state folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_protocol::Os;

use super::storage::write_atomically;
use crate::environment::Environment;
use crate::files::private_temp_folder;

/// The version of every format that the launcher stores.
pub const FORMAT_VERSION: u32 = 1;

/// Tells a state folder from any other that has a `bin`, such as `~/.cargo`.
const MARKER_FILE: &str = ".hookwright-state";
/// Beside the `bin` of a copy that lives elsewhere, this file names the state folder.
pub const POINTER_FILE: &str = "state-folder";

/// The folder that holds the launcher's copy, the journal, the probe cache and the records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateDir {
    pub(super) dir: PathBuf,
}

impl StateDir {
    /// `HOOKWRIGHT_HOME`, else the state folder that this copy belongs to, else `~/.hookwright`.
    pub fn locate(environment: &Environment) -> Option<StateDir> {
        let configured = environment
            .var("HOOKWRIGHT_HOME")
            .and_then(|dir| std::path::absolute(dir).ok());
        let dir = configured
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
        let marker = self.dir.join(MARKER_FILE);
        if marker.exists() {
            Ok(())
        } else {
            write_atomically(&marker, format!("{FORMAT_VERSION}\n").as_bytes(), 0o600)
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
