//! Follows the journal's files when a home or a config folder has been renamed or copied.

use std::collections::BTreeMap;
use std::mem::take;
use std::path::{Path, PathBuf};

use hookwright_run::runtime::real_path;

use super::format::Journal;
use super::home::HomeAndStateDirs;
use crate::repair::config_folder::ConfigFolder;

pub(super) fn follow_moved_folders(
    journal: &mut Journal,
    now: HomeAndStateDirs,
    in_use: &dyn Fn() -> Vec<ConfigFolder>,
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
    let (existing, gone): (Vec<_>, Vec<_>) = known.iter().partition(|folder| folder.path.exists());
    for folder in existing {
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
            let old_path = old.join(rest);
            let new_path = new.join(rest);
            self.files
                .get(&old_path)
                .is_some_and(|history| history.last_record_matches(&new_path))
                || self
                    .registrations
                    .get(&old_path)
                    .is_some_and(|registration| registration.after.matches_file(&new_path))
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
            if let Some(folder) = &mut history.folder {
                rename(folder);
            }
            if let Some(folder) = &mut history.created_below {
                rename(folder);
            }
            if let Some(release) = &mut history.release {
                rename(&mut release.manifest);
            }
            for record in &mut history.changes {
                if let Some(folder) = &mut record.removed_below {
                    rename(folder);
                }
            }
        }
        for registration in self.registrations.values_mut() {
            if let Some(folder) = &mut registration.folder {
                rename(folder);
            }
        }
        for record in &mut self.folders {
            rename(&mut record.folder.path);
        }
    }
}
