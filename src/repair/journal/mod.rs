//! The record of every change to this machine's files. It is written before they are.

mod file;
mod moves;
mod release;
mod version_1;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use file::JournalFile;
use hookwright_run::state::State;
use release::Release;
use serde::{Deserialize, Serialize};

use super::content::hash_of_file;
use super::stored::Format;
use super::undo::{self, Version};
use super::{Choices, Content, Ids, Registration};
use crate::files::{Change, Files};
use crate::hook::Inventory;

/// The most records that one file has. It has more than two only where edits keep a repair from being undone.
const MAX_RECORDS: usize = 8;
/// Folding the records of a larger hooks file would hold three of its trees in memory.
const MAX_FOLDED_BYTES: usize = 1 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    /// Where the home and the state folder were when it was written, which shows that they have moved.
    #[serde(default)]
    written_in: Option<moves::Whereabouts>,
    pub ids: Ids,
    /// The repairs, by real path.
    pub files: BTreeMap<PathBuf, History>,
    #[serde(default)]
    pub folders: Vec<FolderRecord>,
    /// Version 1's, by host.
    #[serde(default, skip_serializing)]
    choices: BTreeMap<String, Choices>,
    /// What `install` changed in files that hold hooks, by real path. `restore` leaves these alone.
    #[serde(default)]
    pub registrations: BTreeMap<PathBuf, Registration>,
    /// What `install` added to shells' start-up files.
    #[serde(default)]
    pub profiles: BTreeMap<PathBuf, Appended>,
    /// Folders that were there, and empty, before `install` put something in. `uninstall` leaves them.
    #[serde(default)]
    pub empty_folders: BTreeSet<PathBuf>,
}

impl Format for Journal {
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
    pub fn of(inventory: &Inventory, files: &Files) -> Self {
        Self {
            host: inventory.host.as_str().into(),
            path: files.real(&inventory.folder),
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
    pub choices: Choices,
    /// The ids of the user's hooks that a repair has put behind the launcher. `None` until all their files have
    /// been read.
    pub wrapped: Option<BTreeSet<String>>,
    /// It comes from version 1, where only the files' histories show what was wrapped.
    pub is_migrated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    pub host: String,
    /// The config folder for whose hooks the file was repaired.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    /// For a plugin's file. The history ends with this release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    release: Option<Release>,
    /// Oldest first. Between two of them somebody else may have changed the file.
    pub changes: Vec<Record>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Pair<Content>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Pair<u32>>,
    /// Where only the mode changed, the hash of the bytes that had it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The file was removed from below this folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_below: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pair<T> {
    pub before: T,
    pub after: T,
}

/// Text at the end of a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Appended {
    pub text: String,
    /// The file was made for it.
    pub is_new_file: bool,
}

impl Journal {
    pub fn of_folder(&self, folder: &ConfigFolder) -> Option<&FolderRecord> {
        self.folders.iter().find(|record| record.folder == *folder)
    }

    pub fn set_folder(&mut self, record: FolderRecord) {
        self.folders.retain(|known| known.folder != record.folder);
        self.folders.push(record);
        self.folders
            .sort_by(|one, other| one.folder.cmp(&other.folder));
    }

    /// The folder that is to stay when `file` is removed with the folders that it leaves empty.
    pub fn kept_above<'a>(&'a self, file: &Path, outermost: &'a Path) -> &'a Path {
        let found = self
            .empty_folders
            .iter()
            .rfind(|it| file.starts_with(it) && it.starts_with(outermost));
        found.map_or(outermost, PathBuf::as_path)
    }

    /// Notes the empty folder, if there is one, in or below which a new file is about to be made.
    pub fn note_empty_folder(&mut self, file: &Path) {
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
    pub fn record(&mut self, state: &State, folder: &ConfigFolder, path: &Path, change: &Change) {
        let bytes = change.bytes.as_ref().map(|staged| Pair {
            before: Content::Inline(staged.before.clone()),
            after: Content::Inline(staged.after.clone()),
        });
        let mode = change.mode.as_ref().map(|staged| Pair {
            before: staged.before,
            after: staged.after,
        });
        let sha256 = if bytes.is_none() {
            hash_of_file(path)
        } else {
            None
        };
        let earlier = self.files.remove(path).map(|history| history.changes);
        let mut changes =
            earlier.map_or(Vec::new(), |earlier| folded(state, path, earlier, change));
        changes.push(Record {
            bytes,
            mode,
            sha256,
            removed_below: change.removes_below.clone(),
        });
        let (host, release) = (folder.host.clone(), Release::holding(path, &folder.path));
        self.files.insert(
            path.to_owned(),
            History {
                host,
                folder: Some(folder.path.clone()),
                release,
                changes,
            },
        );
    }

    /// Takes back the last [`record`](Self::record) of a file, which could not be written after all.
    pub fn retract(&mut self, path: &Path) {
        if let Some(history) = self.files.get_mut(path) {
            history.changes.pop();
            if history.changes.is_empty() {
                self.files.remove(path);
            }
        }
    }

    /// Oldest first within each file.
    fn contents(&mut self) -> impl Iterator<Item = &mut Content> {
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
fn folded(state: &State, path: &Path, mut earlier: Vec<Record>, next: &Change) -> Vec<Record> {
    let mut now = Version::on_disk(path, &Files::default());
    if let Some(staged) = &next.bytes {
        now.bytes = Some(staged.before.clone());
    }
    let undoing = undo::turn_back(state, path, &earlier, &now, MAX_FOLDED_BYTES);
    if undoing.obstacle.is_some() {
        // A script that is repaired afresh is a new version, and nothing can bring the last one back.
        if next.bytes.is_some() && !undo::has_fields(path) {
            earlier.clear();
        }
        if earlier.len() >= MAX_RECORDS {
            earlier.drain(1..earlier.len() + 2 - MAX_RECORDS);
        }
        return earlier;
    }
    let bytes = undoing
        .version
        .bytes
        .zip(now.bytes)
        .filter(|(before, after)| before != after);
    let bytes = bytes.map(|(before, after)| Pair {
        before: Content::Inline(before),
        after: Content::Inline(after),
    });
    let mode = undoing
        .version
        .mode
        .zip(now.mode)
        .filter(|(before, after)| before != after);
    let mode = mode.map(|(before, after)| Pair { before, after });
    if bytes.is_none() && mode.is_none() {
        return Vec::new();
    }
    let sha256 = if bytes.is_none() {
        hash_of_file(path)
    } else {
        None
    };
    vec![Record {
        bytes,
        mode,
        sha256,
        removed_below: None,
    }]
}
