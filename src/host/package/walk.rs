//! Lists the files below a folder that could declare hooks, as git would hand them to others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::files::Files;

/// Other people's code, whether or not a `.gitignore` says so.
const SKIPPED: [&str; 4] = [".git", "node_modules", ".venv", "site-packages"];

/// The candidates, and the causes for which some folders could not be listed. Links to folders are not followed.
pub(super) fn candidates(folder: &Path, files: &Files) -> (BTreeSet<PathBuf>, Vec<String>) {
    let index = files.git_index(folder);
    let mut walk = WalkBuilder::new(folder);
    // The author's own ignore lists say nothing about what others receive.
    walk.hidden(false).ignore(false).git_global(false).git_exclude(false);
    walk.parents(index.is_some()).require_git(index.is_some());
    walk.filter_entry(|entry| !SKIPPED.iter().any(|name| entry.file_name() == *name));
    let (mut found, mut refusals) = (BTreeSet::new(), Vec::new());
    for entry in walk.build() {
        match entry {
            Ok(entry) if is_candidate(entry.path()) => drop(found.insert(entry.into_path())),
            Err(error) if error.is_io() => refusals.push(error.to_string()),
            _ => {}
        }
    }
    // A file that was added by force is received although it is ignored.
    let is_wanted = |path: &PathBuf| {
        let is_own = |rest: &Path| !rest.iter().any(|part| SKIPPED.iter().any(|name| part == *name));
        is_candidate(path) && path.strip_prefix(folder).is_ok_and(is_own) && files.exists(path)
    };
    found.extend(index.iter().flat_map(|index| index.paths()).filter(is_wanted));
    (found, refusals)
}

fn is_candidate(path: &Path) -> bool {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("json") => true,
        Some("toml") => path.ends_with("config.toml"),
        Some("md") => path.ends_with("SKILL.md") || path.parent().is_some_and(|up| up.ends_with("agents")),
        _ => false,
    }
}
