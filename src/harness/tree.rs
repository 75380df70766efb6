//! Folders as a whole: copying, reading and removing one, without following a link.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hookwright_core::fs::MAX_FILE_BYTES;
use hookwright_run::runtime::{mode, set_mode};
use sha2::{Digest, Sha256};

#[derive(Debug, PartialEq, Eq)]
pub enum TreeContent {
    Folder,
    Bytes(Vec<u8>),
    /// The hash of a file that is too large to keep.
    Large(Vec<u8>),
    Link(PathBuf),
    /// A pipe, a socket or a device, or what cannot be read.
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub content: TreeContent,
    pub mode: Option<u32>,
}

/// Everything below `folder`, by its name from there, with slashes.
pub fn snapshot(folder: &Path) -> BTreeMap<String, TreeEntry> {
    let named = |path: PathBuf| {
        let name = path
            .strip_prefix(folder)
            .ok()?
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>();
        Some((name.join("/"), read_entry(&path)?))
    };
    list(folder).into_iter().filter_map(named).collect()
}

/// Every path below `folder`.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(entry.path());
            }
            paths.push(entry.path());
        }
    }
    paths
}

pub fn read_entry(path: &Path) -> Option<TreeEntry> {
    let metadata = path.symlink_metadata().ok()?;
    let content = match metadata.file_type() {
        kind if kind.is_dir() => Ok(TreeContent::Folder),
        kind if kind.is_symlink() => fs::read_link(path).map(TreeContent::Link),
        kind if kind.is_file() && metadata.len() > MAX_FILE_BYTES => {
            hash(path).map(TreeContent::Large)
        }
        kind if kind.is_file() => fs::read(path).map(TreeContent::Bytes),
        _ => Ok(TreeContent::Other),
    };
    Some(TreeEntry {
        content: content.unwrap_or(TreeContent::Other),
        mode: mode(&metadata),
    })
}

fn hash(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 1 << 16];
    loop {
        match file.read(&mut chunk)? {
            0 => return Ok(hash.finalize().to_vec()),
            length => hash.update(&chunk[..length]),
        }
    }
}

/// Copies a file, or a folder's files, with their modes. A link to a file becomes that file, so that nothing
/// written to the copy reaches the original; a link to a folder inside is left out.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_name() != "__pycache__"
            && (entry.file_type()?.is_dir() || entry.path().is_file())
        {
            copy(&entry.path(), &to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Writes a file and the folders above it. One that starts with `#!` is executable.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)?;
    if text.starts_with("#!") {
        set_mode(path, 0o755)
    } else {
        Ok(())
    }
}

/// Removes a folder, including what a hook has made read-only.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        make_writable(folder);
        let _ = fs::remove_dir_all(folder);
    }
}

fn make_writable(folder: &Path) {
    if folder
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
    {
        let _ = set_mode(folder, 0o700);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            make_writable(&entry.path());
        }
    }
}

/// Gives this file its exec bits, if it is one. A failure shows when the hook starts it.
pub fn make_executable(path: &Path) {
    #[cfg(unix)]
    if let Ok(metadata) = fs::metadata(path) {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode();
        if metadata.is_file() && mode & 0o111 == 0 {
            let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode | 0o111));
        }
    }
    #[cfg(not(unix))]
    let _ = path;
}
