//! The journal on disk: reading it as it applies to this machine today, and writing it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use anyhow::Context;
use hookwright_run::state::StateDir;

use super::release::ModifiedTimes;
use super::{ConfigFolder, Journal, moves, version_1};
use crate::fs::{Files, StagedChange};
use crate::hosts::{HOSTS, SearchRoots};
use crate::repair::content::{self, JournalContent, MAX_INLINE};
use crate::repair::state_file::set_aside_damaged;
use crate::repair::{LockedState, StateFile, WriteError, commit};

/// The most bytes of all files together that stand in the journal itself.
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
    pub fn read(state: &StateDir, places: &SearchRoots) -> anyhow::Result<Self> {
        let mut stored = StateFile::<Journal>::read(state)?;
        let in_use = || {
            let files = Files::default();
            HOSTS.map(|host| ConfigFolder::from_inventory(&host.discover(places, &files), &files))
        };
        let (journal, whereabouts) = (
            &mut stored.content,
            moves::HomeAndStateDirs::new(state, places),
        );
        if stored.is_outdated {
            version_1::migrate(journal, state, &whereabouts, &in_use());
        }
        moves::follow_moved_folders(journal, whereabouts, &in_use);
        Ok(Self {
            stored,
            modified_times: ModifiedTimes::default(),
            replaced: Vec::new(),
        })
    }

    /// For a writer. The records of plugins that have been updated since are dropped.
    pub fn open_for_writing(store: &LockedState, places: &SearchRoots) -> anyhow::Result<Self> {
        let mut file = Self::read(&store.state, places)?;
        if file.stored.is_outdated {
            version_1::copy_out_large_files(&mut file.stored.content, store)?;
        }
        file.modified_times = ModifiedTimes::read(&store.state);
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

    /// Also sets a damaged journal aside, and then returns a notice.
    pub fn save(&mut self, store: &LockedState) -> anyhow::Result<Option<String>> {
        let copies = content::external_content_dir(&store.state);
        if self.stored.damage.is_some() && copies.exists() {
            set_aside_damaged(&copies, "")?;
        }
        let (mut room, mut used) = (INLINE_BUDGET, BTreeSet::new());
        for content in self.stored.content.contents_mut() {
            match content {
                JournalContent::Inline(bytes) if bytes.len() <= MAX_INLINE.min(room) => {
                    room -= bytes.len()
                }
                _ => {
                    _ = content
                        .store_externally(store)
                        .with_context(|| format!("cannot write {}", copies.display()))?
                }
            }
            if let JournalContent::External(hash) = content {
                used.insert(hash.clone());
            }
        }
        let notice = self.stored.save(store)?;
        content::remove_unused(&store.state, &used);
        Ok(notice)
    }

    /// Writes changes to files that may have records, and notes what those files are then like.
    pub fn commit(
        &mut self,
        store: &LockedState,
        changes: &BTreeMap<PathBuf, StagedChange>,
    ) -> Vec<WriteError> {
        // If this run is killed, no times are better than those of the files that it has replaced.
        let _ = fs::remove_file(ModifiedTimes::file(&store.state));
        let refusals = commit(&store.writer, changes);
        let written = changes
            .keys()
            .filter(|path| !refusals.iter().any(|refusal| refusal.path == **path));
        self.modified_times
            .update_and_save(&store.state, &self.stored.content, written);
        refusals
    }
}
