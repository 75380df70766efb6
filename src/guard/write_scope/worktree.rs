//! Finds the copies of a project in the other checkouts of its repository.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use hookwright_core::fs::git::linked_git_dir;
use hookwright_protocol::all_specs;

use super::paths::resolve_symlinks;

/// The folder that stands for `project` in the checkout that holds `path`, if that is the same repository's.
pub(super) fn project_checkout_containing(path: &Path, project: &Path) -> Option<PathBuf> {
    let project = resolve_symlinks(project);
    let own = project
        .ancestors()
        .find_map(|top| Some((common_git_dir(top)?, project.strip_prefix(top).ok()?)));
    for top in path.ancestors().skip(1) {
        if let Some((own, within)) = &own
            && common_git_dir(top).as_ref() == Some(own)
        {
            return Some(top.join(within));
        }
        // A hook can make a host's worktrees without git, and then only their folder tells.
        let mut worktree_folders = all_specs().filter_map(|spec| spec.folders.worktrees);
        if worktree_folders.any(|folder| top.parent() == Some(&project.join(folder))) {
            return Some(top.to_owned());
        }
    }
    None
}

/// The git folder that all checkouts of a repository share, if `top` is one of them.
fn common_git_dir(top: &Path) -> Option<PathBuf> {
    let marker = top.join(".git");
    if marker.is_dir() {
        return Some(resolve_symlinks(&marker));
    }
    let own = linked_git_dir(top)?;
    Some(resolve_symlinks(&own.join(
        first_line(&own.join("commondir")).unwrap_or_default(),
    )))
}

fn first_line(file: &Path) -> Option<String> {
    const LONGEST_PATH: u64 = 32 << 10;
    // Opening a named pipe would wait for ever.
    if !file.is_file() {
        return None;
    }
    let mut text = String::new();
    File::open(file)
        .ok()?
        .take(LONGEST_PATH)
        .read_to_string(&mut text)
        .ok()?;
    text.lines().next().map(str::to_owned)
}
