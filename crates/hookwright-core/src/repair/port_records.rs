//! The record of what was ported to each host: which hooks were asked for, and what the host's file held before.
//! The names of the fields are stored, and must not change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::state_file::StateFileFormat;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PortRecords {
    ports: Vec<PortRecord>,
}

impl StateFileFormat for PortRecords {
    const NAME: &str = Self::FILE_NAME;
    const VERSION: u64 = 1;
}

/// A folder in the home is stored as a path from there, so that the record follows a home that is moved.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PortRecord {
    pub host: String,
    /// That host's config folder.
    pub folder: PathBuf,
    /// The config folder of the originals.
    pub source: PathBuf,
    /// The settings and plugins of which every hook is ported, also a new one.
    pub owners: BTreeSet<String>,
    /// The ids of the hooks that were asked for one by one.
    pub named: BTreeSet<String>,
    /// The ids that the owners of all those had at the last update, which shows what is new.
    pub seen: BTreeSet<String>,
    /// The ids that were left out because the host runs them in some project.
    pub duplicates: BTreeSet<String>,
    /// The text of the host's file without the ported entries. `None` for a file that was not there.
    pub before: Option<String>,
    /// The SHA-256 of what is left when they are taken out. Until the user edits the file, that gives way to `before`.
    /// `None` while the file has no ported entry.
    pub emptied: Option<String>,
    /// How many folders were made for the file.
    pub new_folders: usize,
}

impl PortRecords {
    pub const FILE_NAME: &str = "ports.json";

    pub fn is_empty(&self) -> bool {
        self.ports.is_empty()
    }

    pub fn get(&self, host: &str, folder: &Path) -> Option<&PortRecord> {
        let mut records = self.ports.iter();
        records.find(|record| record.host == host && record.folder == folder)
    }

    pub fn remove(&mut self, host: &str, folder: &Path) {
        self.ports
            .retain(|record| record.host != host || record.folder != folder);
    }

    pub fn set(&mut self, record: PortRecord) {
        self.remove(&record.host, &record.folder);
        self.ports.push(record);
    }
}
