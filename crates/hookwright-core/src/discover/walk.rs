//! Lists the files below a folder that could declare hooks, as git would hand them to others.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::ignore_stack::IgnoreStack;
use super::layouts::layouts;
use crate::fs::Files;
use crate::fs::checkout::GITIGNORE;
use crate::fs::git::GitIndex;

/// Other people's code, whether or not a `.gitignore` says so.
const SKIPPED_FOLDERS: [&str; 4] = [".git", "node_modules", ".venv", "site-packages"];
const MAX_CANDIDATES: usize = 100_000;

/// The candidates, and the causes for which some folders could not be listed. Links to folders are not followed.
pub(super) fn candidates(folder: &Path, files: &Files) -> (BTreeSet<PathBuf>, Vec<String>) {
    let index = files.git_index(folder);
    let mut ignores = IgnoreStack::above(folder, index.as_deref().map(GitIndex::root), files);
    let is_ignored = ignores.matcher();
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        // Any fixed order will do: it keeps the errors the same on every file system.
        .sort_by_file_name(|left, right| right.cmp(left))
        .filter_entry(move |entry| {
            let is_wanted = is_folder(entry) || is_candidate(entry.path());
            is_wanted
                && !is_skipped(entry.file_name())
                && !is_ignored(entry.path(), is_folder(entry))
        })
        .build();

    let mut found = BTreeSet::new();
    let mut read_errors = Vec::new();
    for entry in walk {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                read_errors.extend(describe_walk_error(&error));
                continue;
            }
        };
        let path = entry.path();
        if is_folder(&entry)
            && let Err(cause) = ignores.enter(path, files)
            && cause.is_limit()
        {
            read_errors.push(format!("{}: {cause}", path.join(GITIGNORE).display()));
        }
        if entry.depth() > 0 && is_candidate(path) {
            found.insert(path.to_owned());
        }
        if found.len() > MAX_CANDIDATES {
            let name = path.parent().unwrap_or(folder).display();
            let cause = "there are more files than hookwright looks at in one run";
            read_errors.push(format!(
                "{name}, and the folders that had not been reached: {cause}"
            ));
            return (found, read_errors);
        }
    }

    // A file that was added by force reaches others although it is ignored.
    let is_wanted = |path: &PathBuf| {
        is_candidate(path)
            && path
                .strip_prefix(folder)
                .is_ok_and(|rest| !rest.iter().any(is_skipped))
            && !found.contains(path)
            && files.exists(path)
    };
    let forced: Vec<_> = index
        .iter()
        .flat_map(|index| index.paths())
        .filter(is_wanted)
        .take(MAX_CANDIDATES)
        .collect();
    found.extend(forced);
    (found, read_errors)
}

/// The folder that could not be listed and the system's reason. The walker's own message names the folder twice.
fn describe_walk_error(error: &ignore::Error) -> Option<String> {
    let ignore::Error::WithPath { path, .. } = error else {
        return None;
    };
    let wrapped = error.io_error()?;
    Some(format!(
        "{}: {}",
        path.display(),
        wrapped.source().unwrap_or(wrapped)
    ))
}

/// A link to a folder counts only where the walk starts.
fn is_folder(entry: &DirEntry) -> bool {
    entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_skipped(name: &OsStr) -> bool {
    SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
}

fn is_candidate(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "json")
        || layouts().any(|layout| (layout.may_hold_hooks)(path))
}
