//! The journal on disk: reading it as it applies to this machine today, and writing it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use anyhow::Context;
use hookwright_run::state::State;

use super::release::Times;
use super::{ConfigFolder, Journal, moves, version_1};
use crate::files::{Change, Files};
use crate::host::{HOSTS, Places};
use crate::repair::content::{self, Content, MAX_INLINE};
use crate::repair::stored::set_aside;
use crate::repair::{Refusal, Store, Stored, commit};

/// The most bytes of all files together that stand in the journal itself.
const INLINE_BUDGET: usize = 4 << 20;

#[derive(Default)]
pub struct JournalFile {
    stored: Stored<Journal>,
    times: Times,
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
    pub fn read(state: &State, places: &Places) -> anyhow::Result<Self> {
        let mut stored = Stored::<Journal>::read(state)?;
        let in_use = || {
            let files = Files::default();
            HOSTS.map(|host| ConfigFolder::of(&host.discover(places, &files), &files))
        };
        let (journal, whereabouts) = (&mut stored.content, moves::Whereabouts::of(state, places));
        if stored.is_outdated {
            version_1::migrate(journal, state, &whereabouts, &in_use());
        }
        moves::follow(journal, whereabouts, &in_use);
        Ok(Self {
            stored,
            times: Times::default(),
            replaced: Vec::new(),
        })
    }

    /// For a writer. The records of plugins that have been updated since are dropped.
    pub fn open(store: &Store, places: &Places) -> anyhow::Result<Self> {
        let mut file = Self::read(&store.state, places)?;
        if file.stored.is_outdated {
            version_1::copy_out_large_files(&mut file.stored.content, store)?;
        }
        file.times = Times::read(&store.state);
        file.stored.content.forget_deleted();
        let replaced = file
            .stored
            .content
            .files
            .extract_if(.., |path, history| !file.times.is_current(path, history));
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
    pub fn save(&mut self, store: &Store) -> anyhow::Result<Option<String>> {
        let copies = content::folder(&store.state);
        if self.stored.damage.is_some() && copies.exists() {
            set_aside(&copies, "")?;
        }
        let (mut room, mut used) = (INLINE_BUDGET, BTreeSet::new());
        for content in self.stored.content.contents() {
            match content {
                Content::Inline(bytes) if bytes.len() <= MAX_INLINE.min(room) => {
                    room -= bytes.len()
                }
                _ => {
                    _ = content
                        .put_apart(store)
                        .with_context(|| format!("cannot write {}", copies.display()))?
                }
            }
            if let Content::Apart(hash) = content {
                used.insert(hash.clone());
            }
        }
        let notice = self.stored.save(store)?;
        content::remove_unused(&store.state, &used);
        Ok(notice)
    }

    /// Writes changes to files that may have records, and notes what those files are then like.
    pub fn commit(&mut self, store: &Store, changes: &BTreeMap<PathBuf, Change>) -> Vec<Refusal> {
        // If this run is killed, no times are better than those of the files that it has replaced.
        let _ = fs::remove_file(Times::file(&store.state));
        let refusals = commit(&store.writer, changes);
        let written = changes
            .keys()
            .filter(|path| !refusals.iter().any(|refusal| refusal.path == **path));
        self.times.note(&store.state, &self.stored.content, written);
        refusals
    }
}
