//! Tells an update of a plugin in place from an edit of one of its files.
//!
//! An update writes the manifest again, and usually with another version. It ends the records of the files that it
//! replaces, even where its author has made the very change that a repair made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwright_run::state::{StateDir, write_atomically};
use hookwright_syntax::document::Document;
use serde::{Deserialize, Serialize};

use super::{FileHistory, Journal};
use crate::fs::{MAX_FILE_BYTES, read_at_most};
use crate::repair::StateFile;
use crate::repair::state_file::StateFileFormat;

const MANIFESTS: [&str; 3] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    "gemini-extension.json",
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PluginRelease {
    pub manifest: PathBuf,
    version: Option<String>,
}

impl PluginRelease {
    /// The release that is installed around `file`, if that is a plugin's.
    pub fn containing(file: &Path, config_folder: &Path) -> Option<Self> {
        let folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| !config_folder.starts_with(folder));
        let mut manifests = folders.flat_map(|folder| MANIFESTS.map(|name| folder.join(name)));
        let manifest: PathBuf = manifests
            .find(|manifest| manifest.is_file())?
            .components()
            .collect();
        // A plugin that its author works on has its project's settings beside it, which no update replaces.
        if file.ends_with("settings.local.json") {
            return None;
        }
        Some(Self {
            version: manifest_version(&manifest),
            manifest,
        })
    }
}

fn manifest_version(manifest: &Path) -> Option<String> {
    if !manifest.is_file() {
        return None;
    }
    let bytes = read_at_most(manifest, MAX_FILE_BYTES).ok()?;
    Some(
        Document::parse(manifest, &bytes)
            .get("version")?
            .to_json()
            .to_string(),
    )
}

pub(super) fn modified_time(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// When each repaired file of a plugin, and its manifest, had last been written as hookwright left them. Without
/// these times, only a new version in the manifest shows an update.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ModifiedTimes {
    /// That of the state folder's lock file, which is never written. A copy of the home that gives it a new time has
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

    /// Failing to write the times is no error.
    pub fn update_and_save<'a>(
        &mut self,
        state: &StateDir,
        journal: &Journal,
        written: impl Iterator<Item = &'a PathBuf>,
    ) {
        let mut earlier = std::mem::take(&mut self.files);
        written.for_each(|path| _ = earlier.remove(path));
        for (path, history) in &journal.files {
            let Some(PluginRelease { manifest, .. }) = &history.release else {
                continue;
            };
            let own = earlier.get(path).copied().or_else(|| modified_time(path));
            if let Some(time) = own {
                self.files.entry(path.clone()).or_insert(time);
            }
            self.files
                .extend(modified_time(manifest).map(|time| (manifest.clone(), time)));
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
