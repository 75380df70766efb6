//! The journal on disk: reading it as it applies to this machine today, and writing it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use anyhow::Context;
use hookwright_run::state::StateDir;

use super::format::Journal;
use super::home::HomeAndStateDirs;
use super::modified_times::ModifiedTimes;
use super::{large_files, moves, version_1};
use crate::fs::{Files, StagedChange};
use crate::hosts::{HOSTS, SearchRoots};
use crate::repair::commit::{WriteError, commit};
use crate::repair::config_folder::ConfigFolder;
use crate::repair::content::{self, JournalContent, MAX_INLINE};
use crate::repair::locked_state::LockedState;
use crate::repair::state_file::{StateFile, set_aside_damaged};

/// The most bytes of all files together that are stored in the journal itself.
const INLINE_BUDGET: usize = 4 << 20;

#[derive(Default)]
pub struct JournalFile {
    stored: StateFile<Journal>,
    modified_times: ModifiedTimes,
    /// The files whose records were dropped on opening, because an update has replaced them.
    pub replaced: Vec<PathBuf>,
}

impl Deref for JournalFile {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.stored.content
    }
}

impl DerefMut for JournalFile {
    fn deref_mut(&mut self) -> &mut Journal {
        &mut self.stored.content
    }
}

impl JournalFile {
    /// Follows a home or a config folder that has moved, and migrates version 1. It writes nothing.
    pub fn read(state: &StateDir, roots: &SearchRoots) -> anyhow::Result<Self> {
        let mut stored = StateFile::<Journal>::read(state)?;
        let in_use = || {
            let files = Files::default();
            HOSTS
                .map(|host| ConfigFolder::new(host.name(), &host.config_dir(roots), &files))
                .to_vec()
        };
        let journal = &mut stored.content;
        let dirs = HomeAndStateDirs::new(state, roots);
        if stored.is_outdated {
            version_1::migrate(journal, state, &dirs, &in_use());
        }
        moves::follow_moved_folders(journal, dirs, &in_use);
        Ok(Self {
            stored,
            modified_times: ModifiedTimes::default(),
            replaced: Vec::new(),
        })
    }

    /// Reads the journal in order to change it. The records of plugins that have been updated since are dropped.
    pub fn open_for_writing(locked: &LockedState, roots: &SearchRoots) -> anyhow::Result<Self> {
        let mut file = Self::read(&locked.state, roots)?;
        if file.stored.is_outdated {
            large_files::copy_out_large_files(&mut file.stored.content, locked)?;
        }
        file.modified_times = ModifiedTimes::read(&locked.state);
        file.stored.content.forget_deleted();
        let replaced = file.stored.content.files.extract_if(.., |path, history| {
            !file.modified_times.history_still_applies(path, history)
        });
        file.replaced = replaced.map(|(path, _)| path).collect();
        Ok(file)
    }

    /// Why the file on disk was passed over, if it was.
    pub fn damage(&self) -> Option<&str> {
        self.stored.damage.as_deref()
    }

    pub fn is_outdated(&self) -> bool {
        self.stored.is_outdated
    }

    /// Writes the journal. If the one on disk was damaged, it is set aside and a notice is returned.
    pub fn save(&mut self, locked: &LockedState) -> anyhow::Result<Option<String>> {
        let copies = content::external_content_dir(&locked.state);
        if self.stored.damage.is_some() && copies.exists() {
            set_aside_damaged(&copies, "")?;
        }
        let mut room = INLINE_BUDGET;
        let mut used = BTreeSet::new();
        for content in self.stored.content.contents_mut() {
            match content {
                JournalContent::Inline(bytes) if bytes.len() <= MAX_INLINE.min(room) => {
                    room -= bytes.len()
                }
                _ => {
                    content
                        .store_externally(locked)
                        .with_context(|| format!("cannot write {}", copies.display()))?;
                }
            }
            if let JournalContent::External(hash) = content {
                used.insert(hash.clone());
            }
        }
        let notice = self.stored.save(locked)?;
        content::remove_unused(&locked.state, &used);
        Ok(notice)
    }

    /// Writes changes to files that may have records, and notes what those files are then like.
    pub fn commit(
        &mut self,
        locked: &LockedState,
        changes: &BTreeMap<PathBuf, StagedChange>,
    ) -> Vec<WriteError> {
        // If this run is killed, the old times would make its own writes look like an update of the plugin.
        let _ = fs::remove_file(ModifiedTimes::file(&locked.state));
        let write_errors = commit(&locked.writer, changes);
        let written = changes.keys().filter(|path| {
            !write_errors
                .iter()
                .any(|write_error| write_error.path == **path)
        });
        self.modified_times
            .update_and_save(&locked.state, &self.stored.content, written);
        write_errors
    }
}
