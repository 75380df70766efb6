//! Follows the journal's files when a home or a config folder has been renamed or copied.

use std::collections::BTreeMap;
use std::mem::take;
use std::path::{Path, PathBuf};

use hookwright_run::runtime::real_path;
use hookwright_run::state::StateDir;
use serde::{Deserialize, Serialize};

use super::{ConfigFolder, FileHistory, Journal};
use crate::hosts::SearchRoots;

/// Real paths.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct HomeAndStateDirs {
    pub home: PathBuf,
    pub state: PathBuf,
}

impl HomeAndStateDirs {
    pub fn new(state: &StateDir, places: &SearchRoots) -> Self {
        let home = real_path(&places.home);
        // The state folder may not be there yet.
        let state = match state.dir().strip_prefix(&places.home) {
            Ok(rest) => home.join(rest),
            Err(_) => real_path(state.dir()),
        };
        Self { home, state }
    }

    /// Whether this is the home that `earlier` was. Two homes can also share one state folder.
    fn was_moved_from(&self, earlier: &Self) -> bool {
        let below_home = |it: &Self| it.state.strip_prefix(&it.home).map(Path::to_owned).ok();
        let came_along = below_home(self).is_some() && below_home(self) == below_home(earlier);
        self.home != earlier.home && (came_along || !earlier.home.exists())
    }
}

pub(super) fn follow_moved_folders(
    journal: &mut Journal,
    now: HomeAndStateDirs,
    in_use: &dyn Fn() -> [ConfigFolder; 3],
) {
    if let Some(earlier) = journal.written_in.take()
        && now.was_moved_from(&earlier)
    {
        journal.rewrite_path_prefix(&earlier.home, &now.home);
    }
    journal.written_in = Some(now);
    let known: Vec<_> = journal
        .folders
        .iter()
        .map(|record| record.folder.clone())
        .collect();
    let (there, gone): (Vec<_>, Vec<_>) = known.iter().partition(|folder| folder.path.exists());
    for folder in there {
        // It may have been moved, with a link left in its place.
        journal.rewrite_path_prefix(&folder.path, &real_path(&folder.path));
    }
    let gone: Vec<_> = gone
        .into_iter()
        .filter(|folder| journal.recorded_paths_in(&folder.path).next().is_some())
        .collect();
    if gone.is_empty() {
        return;
    }
    for new in in_use().iter().filter(|folder| !known.contains(folder)) {
        if let Some(old) = gone
            .iter()
            .find(|old| old.host == new.host && journal.has_moved_to(&old.path, &new.path))
        {
            journal.rewrite_path_prefix(&old.path, &new.path);
        }
    }
}

impl FileHistory {
    /// Whether `file` is what the last repair left, or has the bytes whose mode it changed.
    pub fn last_record_matches(&self, file: &Path) -> bool {
        self.changes
            .last()
            .is_some_and(|last| match (&last.bytes, &last.sha256) {
                (Some(bytes), _) => bytes.after.matches_file(file),
                (None, Some(hash)) => {
                    crate::repair::JournalContent::External(hash.clone()).matches_file(file)
                }
                (None, None) => false,
            })
    }
}

impl Journal {
    /// The files with a record below `folder`, as relative paths.
    fn recorded_paths_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.files
            .keys()
            .chain(self.registrations.keys())
            .filter_map(move |path| path.strip_prefix(folder).ok())
    }

    /// Whether a file that was changed in `old` lies in `new`, as it was left.
    fn has_moved_to(&self, old: &Path, new: &Path) -> bool {
        self.recorded_paths_in(old).any(|rest| {
            let (was, is) = (old.join(rest), new.join(rest));
            self.files
                .get(&was)
                .is_some_and(|history| history.last_record_matches(&is))
                || self
                    .registrations
                    .get(&was)
                    .is_some_and(|registration| registration.after.matches_file(&is))
        })
    }

    /// Makes the records of all that lay in or at `from` those of `to`.
    pub fn rewrite_path_prefix(&mut self, from: &Path, to: &Path) {
        if from == to {
            return;
        }
        let renamed = |path: PathBuf| match path.strip_prefix(from) {
            Ok(rest) => to.iter().chain(rest).collect(),
            Err(_) => path,
        };
        let rename = |path: &mut PathBuf| *path = renamed(take(path));
        fn rekey<T>(map: &mut BTreeMap<PathBuf, T>, renamed: impl Fn(PathBuf) -> PathBuf) {
            *map = take(map)
                .into_iter()
                .map(|(path, value)| (renamed(path), value))
                .collect();
        }
        rekey(&mut self.files, renamed);
        rekey(&mut self.registrations, renamed);
        rekey(&mut self.profiles, renamed);
        self.empty_folders = take(&mut self.empty_folders)
            .into_iter()
            .map(renamed)
            .collect();
        for history in self.files.values_mut() {
            history.folder.iter_mut().for_each(rename);
            history
                .release
                .iter_mut()
                .for_each(|release| rename(&mut release.manifest));
            history
                .changes
                .iter_mut()
                .flat_map(|record| &mut record.removed_below)
                .for_each(rename);
        }
        self.registrations
            .values_mut()
            .flat_map(|registration| &mut registration.folder)
            .for_each(rename);
        self.folders
            .iter_mut()
            .for_each(|record| rename(&mut record.folder.path));
    }
}
