//! The exact state of a tree of files, to prove that it did not change or came back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::folder::or_panic;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    root: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(Clone, PartialEq, Eq)]
enum Entry {
    Folder { mode: u32 },
    File { mode: u32, bytes: Vec<u8> },
    Link(PathBuf),
    Special,
}

impl Snapshot {
    /// A root that does not exist counts as empty.
    pub fn of(root: &Path) -> Self {
        let mut snapshot = Self {
            root: root.to_owned(),
            entries: BTreeMap::new(),
        };
        if root.exists() {
            or_panic(snapshot.add_children(Path::new("")), root);
        }
        snapshot
    }

    /// The relative names, with `/`, of what was added, removed or changed since.
    pub fn changed(&self) -> Vec<String> {
        let now = Self::of(&self.root);
        self.differing(&now)
            .map(|name| name.to_string_lossy().replace('\\', "/"))
            .collect()
    }

    /// Panics with each difference between then and now.
    #[track_caller]
    pub fn assert_unchanged(&self) {
        let now = Self::of(&self.root);
        let differences: Vec<_> = self
            .differing(&now)
            .map(|name| {
                let (was, is) = (self.entries.get(name), now.entries.get(name));
                format!("{}\n  was {was:?}\n  is  {is:?}", name.display())
            })
            .collect();
        assert!(
            differences.is_empty(),
            "{} changed:\n{}",
            self.root.display(),
            differences.join("\n")
        );
    }

    fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a PathBuf> {
        let names: BTreeSet<_> = self.entries.keys().chain(other.entries.keys()).collect();
        names
            .into_iter()
            .filter(|name| self.entries.get(*name) != other.entries.get(*name))
    }

    fn add_children(&mut self, folder: &Path) -> io::Result<()> {
        for child in fs::read_dir(self.root.join(folder))? {
            let child = child?;
            let (name, found) = (folder.join(child.file_name()), child.metadata()?);
            let entry = if found.is_symlink() {
                Entry::Link(fs::read_link(child.path())?)
            } else if found.is_dir() {
                self.add_children(&name)?;
                Entry::Folder { mode: mode(&found) }
            } else if found.is_file() {
                Entry::File {
                    mode: mode(&found),
                    bytes: fs::read(child.path())?,
                }
            } else {
                Entry::Special
            };
            self.entries.insert(name, entry);
        }
        Ok(())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder { mode } => write!(out, "folder {mode:o}"),
            Self::File { mode, bytes } => {
                let start = &bytes[..bytes.len().min(2000)];
                write!(
                    out,
                    "file {mode:o}, {} bytes: {}",
                    bytes.len(),
                    start.escape_ascii()
                )
            }
            Self::Link(target) => write!(out, "link to {}", target.display()),
            Self::Special => write!(out, "special file"),
        }
    }
}

#[cfg(unix)]
fn mode(found: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(found) & 0o7777
}

#[cfg(not(unix))]
fn mode(found: &Metadata) -> u32 {
    if found.permissions().readonly() {
        0o444
    } else {
        0o644
    }
}
