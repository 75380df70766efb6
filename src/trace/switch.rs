//! The small file that says whether runs are recorded, and until when. The launcher reads it on every start.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::Context;
use hookwright_protocol::HostName;
use hookwright_run::runtime::set_mode;
use hookwright_run::state::{StateDir, create_folders, write_atomically};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceSwitch {
    version: u32,
    /// Both in milliseconds since 1970.
    since: i64,
    until: i64,
    pub hosts: Vec<String>,
    /// Whether each run's input and output are kept too.
    pub payloads: bool,
}

/// The folder of the switch, the records and the payloads. Only its owner can look into it.
pub(super) fn trace_folder(state: &StateDir) -> PathBuf {
    state.dir().join("trace")
}

impl TraceSwitch {
    pub fn new(until: Timestamp, hosts: Vec<String>, payloads: bool) -> Self {
        Self {
            version: VERSION,
            since: Timestamp::now().as_millisecond(),
            until: until.as_millisecond(),
            hosts,
            payloads,
        }
    }

    pub fn file(state: &StateDir) -> PathBuf {
        trace_folder(state).join("on.json")
    }

    /// `None` if there is no switch. One whose time is up is still given.
    pub fn read(state: &StateDir) -> anyhow::Result<Option<Self>> {
        let file = Self::file(state);
        if !file.is_file() {
            return Ok(None);
        }
        let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let switch: Self = serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is damaged", file.display()))?;
        anyhow::ensure!(
            switch.version <= VERSION,
            "{} was written by a newer hookwright",
            file.display()
        );
        Ok(Some(switch))
    }

    /// The switch, if runs are being recorded.
    pub fn active(state: &StateDir) -> Option<Self> {
        let switch = Self::read(state).ok().flatten();
        switch.filter(|switch| !switch.has_expired())
    }

    pub fn since(&self) -> Timestamp {
        Timestamp::from_millisecond(self.since).unwrap_or_default()
    }

    pub fn until(&self) -> Timestamp {
        Timestamp::from_millisecond(self.until).unwrap_or_default()
    }

    pub fn has_expired(&self) -> bool {
        self.until() <= Timestamp::now()
    }

    pub fn covers(&self, host: HostName) -> bool {
        self.hosts.iter().any(|own| own == host.as_str())
    }

    pub fn save(&self, state: &StateDir) -> anyhow::Result<()> {
        let (folder, file) = (trace_folder(state), Self::file(state));
        create_folders(&folder)
            .and_then(|()| set_mode(&folder, 0o700))
            .and_then(|()| write_atomically(&file, &serde_json::to_vec(self)?, 0o600))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    /// Says whether there was one. Of several processes that try at once, one succeeds.
    pub fn remove(state: &StateDir) -> anyhow::Result<bool> {
        let file = Self::file(state);
        match fs::remove_file(&file) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error).with_context(|| format!("cannot remove {}", file.display())),
        }
    }
}
