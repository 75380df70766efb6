//! Searches a folder at any depth, as a host does for its commands, agents and hooks files.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::fs::Files;

/// How many folders are searched. A link among them can lead to the whole disk.
const MAX_FOLDERS: usize = 500;

/// The wanted paths below `folder`. One that `is_skipped` is neither taken nor searched.
pub(super) fn find_below(
    files: &Files,
    folder: &Path,
    is_skipped: impl Fn(&Path) -> bool,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut waiting = vec![folder.to_owned()];
    let mut seen = HashSet::default();
    seen.insert(files.real_path(folder));
    while let Some(folder) = waiting.pop() {
        for path in files.list(&folder).iter().filter(|path| !is_skipped(path)) {
            if is_wanted(path) {
                found.push(path.clone());
            } else if files.is_folder(path)
                && seen.len() < MAX_FOLDERS
                && seen.insert(files.real_path(path))
            {
                waiting.push(path.clone());
            }
        }
    }
    found
}
