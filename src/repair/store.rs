//! The state folder, locked for one writer.

use std::fs::{self, File};

use anyhow::Context;
use hookwright_run::state::State;

use super::write::{Writer, sweep};

/// Holds the lock until it is dropped. The system releases it if the process dies.
pub struct Store {
    pub state: State,
    pub writer: Writer,
    _lock: File,
}

impl Store {
    /// Waits for any other writer.
    pub fn lock(state: &State) -> anyhow::Result<Self> {
        let drafts = state.dir().join("drafts");
        let open = || {
            state.create()?;
            fs::create_dir_all(&drafts)?;
            let lock = File::options().create(true).append(true).read(true).open(state.dir().join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let lock = open()
            .with_context(|| format!("cannot write to {}, so nothing was changed", state.dir().display()))?;
        sweep(&drafts);
        Ok(Self { state: state.clone(), writer: Writer { drafts: Some(drafts) }, _lock: lock })
    }
}
