//! The state folder, locked for one writer.

use std::fs::File;
use std::io::ErrorKind;

use hookwright_run::state::{StateDir, create_folders, inherit_owner};

use super::write::{AtomicWriter, remove_stale_temp_files};

/// Holds the lock until it is dropped. The system releases it if the process dies.
pub struct LockedState {
    pub state: StateDir,
    pub writer: AtomicWriter,
    _lock: File,
}

impl LockedState {
    /// Waits for any other writer.
    pub fn lock(state: &StateDir) -> anyhow::Result<Self> {
        let temp_dir = state.dir().join("drafts");
        let open = || {
            state.create()?;
            create_folders(&temp_dir)?;
            let path = state.dir().join("lock");
            let mut options = File::options();
            let lock = match options
                .append(true)
                .read(true)
                .clone()
                .create_new(true)
                .open(&path)
            {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => options.open(&path),
                new => new.inspect(|_| inherit_owner(&path, state.dir())),
            }?;
            lock.lock().map(|()| lock)
        };
        let lock = open().map_err(|error| {
            let hint = match error.kind() {
                ErrorKind::PermissionDenied if cfg!(unix) && state.dir().exists() => {
                    ". If root owns it or a file in it, take them back with chown -R"
                }
                _ => "",
            };
            anyhow::anyhow!(
                "cannot write to {}, so nothing was changed: {error}{hint}",
                state.dir().display()
            )
        })?;
        remove_stale_temp_files(&temp_dir);
        if cfg!(windows) {
            remove_stale_temp_files(state.dir());
        }
        Ok(Self {
            state: state.clone(),
            writer: AtomicWriter {
                temp_dir: Some(temp_dir),
            },
            _lock: lock,
        })
    }
}
