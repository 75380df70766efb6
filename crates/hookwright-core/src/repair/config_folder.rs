//! Names a host's config folder in stored records.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;
use serde::{Deserialize, Serialize};

use crate::fs::Files;
use crate::model::Inventory;

/// One host's own folder. A variable such as `CLAUDE_CONFIG_DIR` gives a user several, each with its own records.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConfigFolder {
    pub host: String,
    /// The real path.
    pub path: PathBuf,
}

impl ConfigFolder {
    pub fn new(host: HostName, config_dir: &Path, files: &Files) -> Self {
        Self {
            host: host.as_str().into(),
            path: files.real_path(config_dir),
        }
    }

    pub fn from_inventory(inventory: &Inventory, files: &Files) -> Self {
        Self::new(inventory.host, &inventory.config_dir, files)
    }

    /// Whether a record of this host and folder is its own. A record of version 1 may name no folder.
    pub fn owns(&self, host: &str, folder: Option<&Path>) -> bool {
        self.host == host && folder.is_none_or(|folder| folder == self.path)
    }
}
