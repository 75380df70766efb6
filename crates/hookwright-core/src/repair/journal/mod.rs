//! The record of every change to this machine's files. It is written before they are.

mod file;
mod moves;
mod release;
mod version_1;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_run::state::StateDir;
use serde::{Deserialize, Serialize};

use self::release::PluginRelease;
use super::content::sha256_of_file;
use super::state_file::StateFileFormat;
use super::undo::{self, FileSnapshot};
use super::{JournalContent, Registration, StableIds, UserChoices};
use crate::fs::{Files, StagedChange};
use crate::model::Inventory;

pub use file::JournalFile;

/// The most records that one file has. It has more than two only where edits keep a repair from being undone.
const MAX_RECORDS: usize = 8;
/// Folding the records of a larger hooks file would hold three of its trees in memory.
const MAX_SQUASHED_BYTES: usize = 1 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    /// Where the home and the state folder were when it was written, which shows that they have moved.
    #[serde(default)]
    written_in: Option<moves::HomeAndStateDirs>,
    pub ids: StableIds,
    /// The repairs, by real path.
    pub files: BTreeMap<PathBuf, FileHistory>,
    #[serde(default)]
    pub folders: Vec<FolderRecord>,
    /// Version 1's, by host.
    #[serde(default, skip_serializing)]
    choices: BTreeMap<String, UserChoices>,
    /// What `install` changed in files that hold hooks, by real path. `restore` leaves these alone.
    #[serde(default)]
    pub registrations: BTreeMap<PathBuf, Registration>,
    /// What `install` added to shells' start-up files.
    #[serde(default)]
    pub profiles: BTreeMap<PathBuf, AppendedText>,
    /// Folders that were there, and empty, before `install` put something in. `uninstall` leaves them.
    #[serde(default)]
    pub empty_folders: BTreeSet<PathBuf>,
}

impl StateFileFormat for Journal {
    const NAME: &str = "journal.json";
    const VERSION: u64 = 2;
}

/// One host's own folder. A variable such as `CLAUDE_CONFIG_DIR` gives a user several, each with its own records.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConfigFolder {
    pub host: String,
    /// The real path.
    pub path: PathBuf,
}

impl ConfigFolder {
    pub fn from_inventory(inventory: &Inventory, files: &Files) -> Self {
        Self {
            host: inventory.host.as_str().into(),
            path: files.real_path(&inventory.config_dir),
        }
    }

    /// Whether a record of this host and folder is its own. Version 1 did not always show the folder.
    pub fn owns(&self, host: &str, folder: Option<&Path>) -> bool {
        self.host == host && folder.is_none_or(|folder| folder == self.path)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderRecord {
    pub folder: ConfigFolder,
    pub choices: UserChoices,
    /// The ids of the user's hooks that a repair has put behind the launcher. `None` until all their files have
    /// been read.
    pub wrapped: Option<BTreeSet<String>>,
    /// It comes from version 1, where only the files' histories show what was wrapped.
    pub is_migrated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileHistory {
    pub host: String,
    /// The config folder for whose hooks the file was repaired.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    /// For a plugin's file. The history ends with this release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    release: Option<PluginRelease>,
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

/// Text at the end of a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AppendedText {
    pub text: String,
    /// The file was made for it.
    pub is_new_file: bool,
}

impl Journal {
    pub fn folder_record(&self, folder: &ConfigFolder) -> Option<&FolderRecord> {
        self.folders.iter().find(|record| record.folder == *folder)
    }

    pub fn set_folder_record(&mut self, record: FolderRecord) {
        self.folders.retain(|known| known.folder != record.folder);
        self.folders.push(record);
        self.folders
            .sort_by(|one, other| one.folder.cmp(&other.folder));
    }

    /// The folder that is to stay when `file` is removed with the folders that it leaves empty.
    pub fn folder_to_keep<'a>(&'a self, file: &Path, outermost: &'a Path) -> &'a Path {
        let found = self
            .empty_folders
            .iter()
            .rfind(|it| file.starts_with(it) && it.starts_with(outermost));
        found.map_or(outermost, PathBuf::as_path)
    }

    /// Notes the empty folder, if there is one, in or below which a new file is about to be made.
    pub fn record_empty_folder(&mut self, file: &Path) {
        if let Some(folder) = file.ancestors().find(|folder| folder.exists())
            && folder
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none())
        {
            self.empty_folders.insert(folder.to_owned());
        }
    }

    /// Drops the past of files that are gone for good, as a plugin's old versions are. A folder that is gone with
    /// them may have been moved, or lie on a disk that is not mounted.
    fn forget_deleted(&mut self) {
        let is_there = |path: &Path| path.try_exists().unwrap_or(true);
        self.files.retain(|path, history| {
            let anchor = history
                .changes
                .last()
                .and_then(|record| record.removed_below.as_ref());
            let home_of_file = match &history.folder {
                Some(folder) if path.starts_with(folder) || history.release.is_some() => folder,
                _ => path.parent().unwrap_or(path),
            };
            is_there(anchor.unwrap_or(path)) || !is_there(home_of_file)
        });
    }

    /// `change` is about to be written.
    pub fn record(
        &mut self,
        state: &StateDir,
        folder: &ConfigFolder,
        path: &Path,
        change: &StagedChange,
    ) {
        let bytes = change.bytes.as_ref().map(|staged| BeforeAfter {
            before: JournalContent::Inline(staged.before.clone()),
            after: JournalContent::Inline(staged.after.clone()),
        });
        let mode = change.mode.as_ref().map(|staged| BeforeAfter {
            before: staged.before,
            after: staged.after,
        });
        let sha256 = if bytes.is_none() {
            sha256_of_file(path)
        } else {
            None
        };
        let earlier = self.files.remove(path).map(|history| history.changes);
        let mut changes = earlier.map_or(Vec::new(), |earlier| {
            squash_records(state, path, earlier, change)
        });
        changes.push(JournalRecord {
            bytes,
            mode,
            sha256,
            removed_below: change.removes_below.clone(),
        });
        let (host, release) = (
            folder.host.clone(),
            PluginRelease::containing(path, &folder.path),
        );
        self.files.insert(
            path.to_owned(),
            FileHistory {
                host,
                folder: Some(folder.path.clone()),
                release,
                changes,
            },
        );
    }

    /// Takes back the last [`record`](Self::record) of a file, which could not be written after all.
    pub fn remove_last_record(&mut self, path: &Path) {
        if let Some(history) = self.files.get_mut(path) {
            history.changes.pop();
            if history.changes.is_empty() {
                self.files.remove(path);
            }
        }
    }

    /// Oldest first within each file.
    fn contents_mut(&mut self) -> impl Iterator<Item = &mut JournalContent> {
        let records = self
            .files
            .values_mut()
            .flat_map(|history| &mut history.changes);
        let repaired = records
            .flat_map(|record| &mut record.bytes)
            .flat_map(|it| [&mut it.before, &mut it.after]);
        repaired.chain(
            self.registrations
                .values_mut()
                .flat_map(|it| it.before.iter_mut().chain([&mut it.after])),
        )
    }
}

/// What is left of a file's `earlier` records in the version that `next` starts from, as one record where it can be.
fn squash_records(
    state: &StateDir,
    path: &Path,
    mut earlier: Vec<JournalRecord>,
    next: &StagedChange,
) -> Vec<JournalRecord> {
    let mut now = FileSnapshot::read(path, &Files::default());
    if let Some(staged) = &next.bytes {
        now.bytes = Some(staged.before.clone());
    }
    let undoing = undo::revert_records(state, path, &earlier, &now, MAX_SQUASHED_BYTES);
    if undoing.obstacle.is_some() {
        // A script that is repaired afresh is a new version, and nothing can bring the last one back.
        if next.bytes.is_some() && !undo::can_undo_by_field(path) {
            earlier.clear();
        }
        if earlier.len() >= MAX_RECORDS {
            earlier.drain(1..earlier.len() + 2 - MAX_RECORDS);
        }
        return earlier;
    }
    let bytes = undoing
        .snapshot
        .bytes
        .zip(now.bytes)
        .filter(|(before, after)| before != after);
    let bytes = bytes.map(|(before, after)| BeforeAfter {
        before: JournalContent::Inline(before),
        after: JournalContent::Inline(after),
    });
    let mode = undoing
        .snapshot
        .mode
        .zip(now.mode)
        .filter(|(before, after)| before != after);
    let mode = mode.map(|(before, after)| BeforeAfter { before, after });
    if bytes.is_none() && mode.is_none() {
        return Vec::new();
    }
    let sha256 = if bytes.is_none() {
        sha256_of_file(path)
    } else {
        None
    };
    vec![JournalRecord {
        bytes,
        mode,
        sha256,
        removed_below: None,
    }]
}
