//! Lists the files below a folder that could declare hooks, as git would hand them to others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::Files;
use crate::files::checkout::IGNORED;

/// Other people's code, whether or not a `.gitignore` says so.
const SKIPPED: [&str; 4] = [".git", "node_modules", ".venv", "site-packages"];
const MAX_CANDIDATES: usize = 100_000;

/// The candidates, and the causes for which some folders could not be listed. Links to folders are not followed.
pub(super) fn candidates(folder: &Path, files: &Files) -> (BTreeSet<PathBuf>, Vec<String>) {
    let index = files.git_index(folder);
    // The author's own ignore lists, outside the repository, say nothing about what others receive.
    let above = folder
        .ancestors()
        .skip(1)
        .take_while(|up| index.as_ref().is_some_and(|it| up.starts_with(it.root())));
    let mut lists: Vec<_> = above.filter_map(|up| files.ignore_list(up).ok()).collect();
    lists.reverse();
    let (mut found, mut refusals) = (BTreeSet::new(), Vec::new());
    let mut waiting = vec![(folder.to_owned(), lists)];
    while let Some((folder, mut lists)) = waiting.pop() {
        let entries = files.entries(&folder).unwrap_or_else(|error| {
            refusals.push(format!("{}: {error}", folder.display()));
            Vec::new()
        });
        let named = |name: &str| entries.iter().any(|entry| entry.name == name);
        if named(".git") {
            lists.clear();
        }
        match named(IGNORED).then(|| files.ignore_list(&folder)) {
            Some(Ok(list)) => lists.push(list),
            Some(Err(cause)) if cause.is_limit() => {
                refusals.push(format!("{}: {cause}", folder.join(IGNORED).display()));
            }
            _ => {}
        }
        for entry in entries.iter().filter(|entry| !SKIPPED.iter().any(|name| entry.name == *name)) {
            let path = folder.join(&entry.name);
            let is_ignored = || {
                let mut verdicts = lists.iter().rev().map(|list| list.matched(&path, entry.is_folder));
                verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
            };
            let is_wanted = is_candidate(&path);
            if (is_wanted || entry.is_folder) && !is_ignored() {
                waiting.extend(entry.is_folder.then(|| (path.clone(), lists.clone())));
                found.extend(is_wanted.then_some(path));
            }
            if found.len() + waiting.len() > MAX_CANDIDATES {
                let (name, cause) =
                    (folder.display(), "there are more files than hookwright looks at in one run");
                refusals.push(format!("{name}, and the folders that had not been reached: {cause}"));
                return (found, refusals);
            }
        }
    }
    // A file that was added by force is received although it is ignored.
    let is_wanted = |path: &PathBuf| {
        let is_own = |rest: &Path| !rest.iter().any(|part| SKIPPED.iter().any(|name| part == *name));
        is_candidate(path)
            && path.strip_prefix(folder).is_ok_and(is_own)
            && !found.contains(path)
            && files.exists(path)
    };
    let forced: Vec<_> =
        index.iter().flat_map(|index| index.paths()).filter(is_wanted).take(MAX_CANDIDATES).collect();
    found.extend(forced);
    (found, refusals)
}

fn is_candidate(path: &Path) -> bool {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("json") => true,
        Some("toml") => path.ends_with("config.toml"),
        Some("md") => {
            path.ends_with("SKILL.md")
                || path.parent().is_some_and(|up| up.ends_with("agents") || up.ends_with(".claude/commands"))
        }
        _ => false,
    }
}
