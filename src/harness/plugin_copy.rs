//! Copies a plugin to the folder in which it is tested, at a cost that does not grow with the plugin.
//!
//! A link to the whole plugin would not do: Python and node follow it, and see the name of the author's folder.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hookwright_core::hosts::runtime::PluginCopy;

/// Once this many entries are copied, the folders that are left, which are the deepest, become links.
const MAX_ENTRIES: usize = 5_000;
/// A folder with more entries becomes a link, so that it does not crowd out those with the hooks' scripts.
const MAX_FOLDER_ENTRIES: usize = 1_000;
/// A larger file becomes a hard link, where the file system allows one.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Where it allows none, this much of such files is copied, and the rest become symbolic links.
const MAX_LARGE_BYTES: u64 = 64 << 20;
const LEFT_OUT: [&str; 2] = [".git", "__pycache__"];
/// A folder with one of these in it is a virtual environment or a build's cache.
const TOOL_FOLDER_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

/// Makes the copy, unless it is there.
pub(super) fn create(plugin: &PluginCopy) -> Result<()> {
    if plugin.folder.exists() {
        return Ok(());
    }
    let mut copier = Copier {
        plugin,
        pending: VecDeque::new(),
        entries: 0,
        large_bytes: 0,
    };
    copier.copy_folder(&plugin.source, &plugin.folder)?;
    while let Some((from, to)) = copier.pending.pop_front() {
        let prefers_link =
            copier.entries > MAX_ENTRIES || is_made_by_tool(&from) || is_crowded(&from);
        // Windows lets only some accounts make links.
        if !prefers_link || link(&from, &to).is_err() {
            copier.copy_folder(&from, &to)?;
        }
    }
    Ok(())
}

struct Copier<'a> {
    plugin: &'a PluginCopy,
    /// The folders that are still to copy, each with its place in the copy.
    pending: VecDeque<(PathBuf, PathBuf)>,
    entries: usize,
    large_bytes: u64,
}

impl Copier<'_> {
    fn copy_folder(&mut self, from: &Path, to: &Path) -> Result<()> {
        fs::create_dir_all(to).with_context(|| format!("cannot make {}", to.display()))?;
        let entries = match fs::read_dir(from) {
            Err(error) if is_out_of_reach(&error) => return Ok(()),
            entries => entries.with_context(|| format!("cannot read {}", from.display()))?,
        };
        for entry in entries.flatten() {
            if let Err(error) = self.copy_entry(&entry, &to.join(entry.file_name()))
                && !is_out_of_reach(&error)
            {
                return Err(error).context(format!("cannot copy {}", entry.path().display()));
            }
        }
        Ok(())
    }

    fn copy_entry(&mut self, entry: &DirEntry, to: &Path) -> io::Result<()> {
        let from = entry.path();
        // The temporary folder may lie inside the plugin.
        if LEFT_OUT.iter().any(|name| from.ends_with(name)) || self.plugin.folder.starts_with(&from)
        {
            return Ok(());
        }
        self.entries += 1;
        let kind = entry.file_type()?;
        if kind.is_dir() {
            self.pending.push_back((from, to.to_owned()));
        } else if kind.is_file() {
            self.copy_file(&from, to, entry.metadata()?.len())?;
        } else if kind.is_symlink() && self.plugin.keeps_links {
            self.copy_link(&from, to)?;
        }
        Ok(())
    }

    fn copy_file(&mut self, from: &Path, to: &Path, size: u64) -> io::Result<()> {
        if size > MAX_FILE_BYTES {
            let fits = self.large_bytes + size <= MAX_LARGE_BYTES;
            if fs::hard_link(from, to).is_ok() || (!fits && link(from, to).is_ok()) {
                return Ok(());
            }
            self.large_bytes += size;
        }
        fs::copy(from, to).map(drop)
    }

    /// A link to another part of the plugin leads to that part of the copy. One that leads nowhere is left out.
    fn copy_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let Ok(target) = dunce::canonicalize(from) else {
            return Ok(());
        };
        let new_target = match target.strip_prefix(&self.plugin.source) {
            Ok(inside) => self.plugin.folder.join(inside),
            Err(_) => target.clone(),
        };
        match symlink(&new_target, to, target.is_dir()) {
            Err(_) if target.is_file() => fs::copy(target, to).map(drop),
            result => result,
        }
    }
}

/// What is gone or closed to this user is also missing for a hook that runs in the author's folder.
fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
    )
}

fn is_crowded(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.nth(MAX_FOLDER_ENTRIES).is_some())
}

fn is_made_by_tool(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || TOOL_FOLDER_MARKERS
            .iter()
            .any(|name| folder.join(name).exists())
}

/// Succeeds only if the target can then be reached through the link.
fn link(target: &Path, name: &Path) -> io::Result<()> {
    symlink(target, name, target.is_dir())?;
    name.metadata().map(drop)
}

#[cfg(unix)]
fn symlink(target: &Path, name: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

#[cfg(windows)]
fn symlink(target: &Path, name: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        std::os::windows::fs::symlink_dir(target, name)
    } else {
        std::os::windows::fs::symlink_file(target, name)
    }
}

#[cfg(all(test, unix))] // Symbolic links.
mod tests {
    use super::*;
    use crate::harness::tree;

    #[test]
    fn scripts_are_copied_bulk_is_linked_and_the_source_outlives_the_copy() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        let source = root.join("source");
        let assets = (0..=MAX_FOLDER_ENTRIES).map(|number| format!("assets/{number}"));
        let others = ["hooks/a.py", "node_modules/a.js", ".git/HEAD"].map(String::from);
        for name in assets.chain(others) {
            tree::write(&source.join(name), "").unwrap();
        }
        symlink(Path::new("."), &source.join("kit"), true).unwrap();
        for keeps_links in [true, false] {
            let folder = root.join("copy");
            create(&PluginCopy {
                source: source.clone(),
                folder: folder.clone(),
                keeps_links,
            })
            .unwrap();
            let real = |name| folder.join(name).canonicalize().ok();
            assert_eq!(real("hooks/a.py"), Some(folder.join("hooks/a.py")));
            assert_eq!(real("kit"), keeps_links.then(|| folder.clone()));
            assert_eq!(real(".git"), None);
            for name in ["assets/0", "node_modules/a.js"] {
                assert_eq!(real(name), Some(source.join(name)));
            }
            tree::remove(&folder);
            assert!(source.join("node_modules/a.js").exists());
        }
    }
}
