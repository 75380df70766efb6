//! Tells an update of a plugin in place from an edit of one of its files.
//!
//! An update writes the manifest again, and usually with another version. It ends the records of the files that it
//! replaces, even where its author has made the very change that a repair made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwright_run::state::{StateDir, write_atomically};

use serde::{Deserialize, Serialize};

use super::format::Journal;
use crate::repair::history::FileHistory;
use crate::repair::plugin_release::{PluginRelease, manifest_version};
use crate::repair::state_file::{StateFile, StateFileFormat};

pub(super) fn modified_time(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// When each repaired file of a plugin, and its manifest, had last been written as hookwright left them. Without
/// these times, only a new version in the manifest shows an update.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ModifiedTimes {
    /// The time of the state folder's lock file, which is never written. A copy of the home that gives it a new time
    /// has
    /// given one to every file.
    lock: Option<SystemTime>,
    files: BTreeMap<PathBuf, SystemTime>,
}

impl StateFileFormat for ModifiedTimes {
    const NAME: &str = "times.json";
    const VERSION: u64 = 1;
}

impl ModifiedTimes {
    pub fn file(state: &StateDir) -> PathBuf {
        state.dir().join(Self::NAME)
    }

    pub fn read(state: &StateDir) -> Self {
        let lock = modified_time(&state.dir().join("lock"));
        match StateFile::<Self>::read(state) {
            Ok(stored) if stored.content.lock == lock => stored.content,
            _ => Self {
                lock,
                files: BTreeMap::new(),
            },
        }
    }

    /// Whether `history` is about the file that is at `path` today. One that has outlived an update becomes the new
    /// release's.
    pub fn history_still_applies(&self, path: &Path, history: &mut FileHistory) -> bool {
        let Some(release) = &mut history.release else {
            return true;
        };
        let was_rewritten = |path: &Path| Some(*self.files.get(path)? != modified_time(path)?);
        let version = manifest_version(&release.manifest);
        // A manifest that cannot be read is no sign of anything, and one that holds the hooks may have been edited.
        let is_new_version = version.is_some() && version != release.version;
        let is_reinstalled =
            release.manifest != path && was_rewritten(&release.manifest) == Some(true);
        if !is_new_version && !is_reinstalled {
            return true;
        }
        // A new mode leaves a file's time alone, and so does an archive that gives all its files the same one.
        let has_new_bytes = history.changes.iter().any(|record| record.bytes.is_some());
        release.version = version;
        was_rewritten(path) == Some(false) && (has_new_bytes || !is_new_version)
    }

    /// Notes the times of the `written` files and keeps those of the others. Failing to save them is no error.
    pub fn update_and_save<'a>(
        &mut self,
        state: &StateDir,
        journal: &Journal,
        written: impl Iterator<Item = &'a PathBuf>,
    ) {
        let mut earlier = std::mem::take(&mut self.files);
        for path in written {
            earlier.remove(path);
        }
        for (path, history) in &journal.files {
            let Some(PluginRelease { manifest, .. }) = &history.release else {
                continue;
            };
            if let Some(time) = earlier.get(path).copied().or_else(|| modified_time(path)) {
                self.files.entry(path.clone()).or_insert(time);
            }
            if let Some(time) = modified_time(manifest) {
                self.files.insert(manifest.clone(), time);
            }
        }
        let stored = StateFile {
            content: std::mem::take(self),
            damage: None,
            is_outdated: false,
        };
        if !stored.content.files.is_empty()
            && let Ok(bytes) = stored.to_bytes()
        {
            let _ = write_atomically(&Self::file(state), &bytes, 0o600);
        }
        *self = stored.content;
    }
}
