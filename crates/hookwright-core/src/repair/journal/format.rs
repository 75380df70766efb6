//! What the journal holds. The names of the fields are stored, and must not change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hookwright_run::state::StateDir;
use serde::{Deserialize, Serialize};

use super::home::HomeAndStateDirs;
use super::squash::squash_records;
use crate::fs::StagedChange;
use crate::repair::choices::UserChoices;
use crate::repair::config_folder::ConfigFolder;
use crate::repair::content::{JournalContent, sha256_of_file};
use crate::repair::history::{BeforeAfter, FileHistory, JournalRecord};
use crate::repair::ids::StableIds;
use crate::repair::plugin_release::PluginRelease;
use crate::repair::registration::Registration;
use crate::repair::state_file::StateFileFormat;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    /// Where the home and the state folder were when it was written, which shows that they have moved.
    #[serde(default)]
    pub(super) written_in: Option<HomeAndStateDirs>,
    pub ids: StableIds,
    /// The repairs, by real path.
    pub files: BTreeMap<PathBuf, FileHistory>,
    #[serde(default)]
    pub folders: Vec<FolderRecord>,
    /// The user's choices in a journal of version 1, by host. Migration moves them into `folders`.
    #[serde(default, skip_serializing)]
    pub(super) choices: BTreeMap<String, UserChoices>,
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
            .rfind(|folder| file.starts_with(folder) && folder.starts_with(outermost));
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

    /// Drops the records of files that are gone for good, as a plugin's old versions are. A folder that is gone with
    /// them may have been moved, or lie on a disk that is not mounted.
    pub(super) fn forget_deleted(&mut self) {
        let exists = |path: &Path| path.try_exists().unwrap_or(true);
        self.files.retain(|path, history| {
            let anchor = history
                .changes
                .last()
                .and_then(|record| record.removed_below.as_ref());
            let home_of_file = match &history.folder {
                Some(folder) if path.starts_with(folder) || history.release.is_some() => folder,
                _ => path.parent().unwrap_or(path),
            };
            exists(anchor.unwrap_or(path)) || !exists(home_of_file)
        });
    }

    /// Records a change that is about to be written.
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
        let earlier = self.files.remove(path);
        let created_below = if path.exists() {
            earlier
                .as_ref()
                .and_then(|history| history.created_below.clone())
        } else {
            path.ancestors()
                .find(|folder| folder.exists())
                .map(Path::to_owned)
        };
        let mut changes = earlier.map_or(Vec::new(), |earlier| {
            squash_records(state, path, earlier.changes, change)
        });
        changes.push(JournalRecord {
            bytes,
            mode,
            sha256,
            removed_below: change.removes_below.clone(),
        });
        let history = FileHistory {
            host: folder.host.clone(),
            folder: Some(folder.path.clone()),
            release: PluginRelease::containing(path, &folder.path),
            created_below,
            changes,
        };
        self.files.insert(path.to_owned(), history);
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

    /// All stored bytes, oldest first within each file.
    pub(super) fn contents_mut(&mut self) -> impl Iterator<Item = &mut JournalContent> {
        let records = self
            .files
            .values_mut()
            .flat_map(|history| &mut history.changes);
        let repaired = records
            .flat_map(|record| &mut record.bytes)
            .flat_map(|bytes| [&mut bytes.before, &mut bytes.after]);
        repaired.chain(self.registrations.values_mut().flat_map(|registration| {
            registration
                .before
                .iter_mut()
                .chain([&mut registration.after])
        }))
    }
}
