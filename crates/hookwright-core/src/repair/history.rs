//! The journal's records of what repairs did to one file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::content::JournalContent;
use super::plugin_release::PluginRelease;

#[derive(Debug, Serialize, Deserialize)]
pub struct FileHistory {
    pub host: String,
    /// The config folder for whose hooks the file was repaired.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    /// For a plugin's file. The history ends with this release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) release: Option<PluginRelease>,
    /// A repair made the file, and the folders between it and this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) created_below: Option<PathBuf>,
    /// Oldest first. Between two of them somebody else may have changed the file.
    pub changes: Vec<JournalRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct JournalRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<BeforeAfter<JournalContent>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<BeforeAfter<u32>>,
    /// Where only the mode changed, the hash of the bytes that had it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The file was removed from below this folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_below: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BeforeAfter<T> {
    pub before: T,
    pub after: T,
}

impl FileHistory {
    /// Whether `file` is what the last repair left, or has the bytes whose mode it changed.
    pub fn last_record_matches(&self, file: &Path) -> bool {
        self.changes
            .last()
            .is_some_and(|last| match (&last.bytes, &last.sha256) {
                (Some(bytes), _) => bytes.after.matches_file(file),
                (None, Some(hash)) => JournalContent::External(hash.clone()).matches_file(file),
                (None, None) => false,
            })
    }
}
