//! What git tracks, read from its index.
//!
//! Running `git` would obey the repository's own configuration, which can name programs to start.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::{Files, remember};

/// A work tree's tracked files, with their modes.
#[derive(Debug)]
pub struct Index {
    root: PathBuf,
    /// `None` when the index is in a form that is not read here (split, or damaged).
    modes: Option<HashMap<Vec<u8>, u32>>,
}

impl Index {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The mode that git has for a real path.
    pub fn mode(&self, path: &Path) -> Option<u32> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.as_encoded_bytes());
        self.modes.as_ref()?.get(&parts.collect::<Vec<_>>().join(&b'/')).copied()
    }

    /// Every tracked file whose name is valid UTF-8.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.modes.iter().flat_map(HashMap::keys).filter_map(|name| str::from_utf8(name).ok());
        names.map(|name| self.root.join(name).components().collect())
    }
}

impl Files {
    /// The index of the work tree that holds a real folder.
    pub fn git_index(&self, folder: &Path) -> Option<Rc<Index>> {
        remember(&self.indexes, folder, || {
            let marker = folder.join(".git");
            if !self.exists(&marker) {
                return self.git_index(folder.parent()?);
            }
            let index = self.git_folder(folder, marker).join("index");
            let bytes = self.is_file(&index).then(|| fs::read(&index).ok());
            let modes = match bytes {
                None => Some(HashMap::default()),
                Some(bytes) => bytes.and_then(|bytes| [20, 32].into_iter().find_map(|n| entries(&bytes, n))),
            };
            Some(Rc::new(Index { root: folder.to_owned(), modes }))
        })
    }

    /// Whether git tracks the file. An index that cannot be read counts as tracking everything.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let real = self.real(path);
        let index = real.parent().and_then(|folder| self.git_index(folder));
        index.is_some_and(|index| index.modes.is_none() || index.mode(&real).is_some())
    }

    /// In a linked work tree or a submodule, `.git` is a file that names the folder.
    fn git_folder(&self, root: &Path, marker: PathBuf) -> PathBuf {
        let link = self.read(&marker).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        link.and_then(|link| Some(root.join(link.strip_prefix("gitdir:")?.trim()))).unwrap_or(marker)
    }
}

/// Reads index versions 2 to 4, for object names of `hash_length` bytes.
fn entries(bytes: &[u8], hash_length: usize) -> Option<HashMap<Vec<u8>, u32>> {
    const EXTENDED: u16 = 0x4000;
    const NAME_LENGTH: u16 = 0x0FFF;
    let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let version = number(4).filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let (mut modes, mut name, mut at) = (HashMap::default(), Vec::new(), 12);
    for _ in 0..number(8)? {
        let start = at;
        at += 40 + hash_length;
        let flags = u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?);
        at += if flags & EXTENDED == 0 { 2 } else { 4 };
        let dropped = if version == 4 { varint(bytes, &mut at)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        let length = bytes.get(at..)?.iter().position(|byte| *byte == 0)?;
        name.extend(&bytes[at..at + length]);
        at += length + 1;
        if version < 4 {
            at = start + (at - start).next_multiple_of(8);
        }
        if name.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH) {
            return None;
        }
        modes.insert(name.clone(), number(start + 24)?);
    }
    let is_split = bytes.get(at..)?.starts_with(b"link");
    (!is_split).then_some(modes)
}

fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
