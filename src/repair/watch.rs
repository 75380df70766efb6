//! The watch list: the files that the last full heal stood on, and what each was like.
//!
//! It is read on every prompt, so it is no JSON. After the first line come records that end in NUL, each a digest in
//! sixteen hex digits and a path. An empty record ends the list.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use hookwright_run::machine::Identity;
use hookwright_run::state::{State, create_folders, file_name_for};

use super::Store;
use super::stored::set_aside;

const HEAD: &str = "hookwright watch list 1\n";
const DIGITS: usize = 16;

pub struct WatchList {
    file: PathBuf,
}

/// Files as they were at one moment.
pub struct Sighting(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Since {
    Unchanged,
    Changed,
    Damaged,
}

fn digest(path: &Path) -> u64 {
    Identity::of(path).map_or(0, Identity::digest)
}

impl Sighting {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let record = |path: PathBuf| format!("{:016x}{}\0", digest(&path), path.to_string_lossy());
        Self(format!(
            "{HEAD}{}\0",
            paths.into_iter().map(record).collect::<String>()
        ))
    }
}

impl WatchList {
    /// Each set of host folders has its own list, under a `key` that tells them apart.
    pub fn new(state: &State, key: &str) -> Self {
        Self {
            file: state.dir().join("watch").join(file_name_for(key) + ".list"),
        }
    }

    pub fn compare(&self) -> Since {
        let text = match fs::read_to_string(&self.file) {
            Err(error) if error.kind() != ErrorKind::InvalidData => return Since::Changed,
            read => read.unwrap_or_default(),
        };
        let Some(records) = text
            .strip_prefix(HEAD)
            .and_then(|rest| rest.strip_suffix("\0\0"))
        else {
            return Since::Damaged;
        };
        for record in records.split('\0') {
            let read = |(digits, path)| {
                Some((
                    u64::from_str_radix(digits, 16).ok()?,
                    Path::new::<str>(path),
                ))
            };
            match record.split_at_checked(DIGITS).and_then(read) {
                None => return Since::Damaged,
                Some((seen, path)) if seen != digest(path) => return Since::Changed,
                Some(_) => {}
            }
        }
        Since::Unchanged
    }

    /// Also sets a damaged list aside, and then returns a notice.
    pub fn save(&self, store: &Store, sighting: &Sighting) -> anyhow::Result<Option<String>> {
        let damage = format!("{} is damaged", self.file.display());
        let notice = (self.compare() == Since::Damaged)
            .then(|| set_aside(&self.file, &damage))
            .transpose()?;
        let written = create_folders(self.file.parent().unwrap_or(&self.file)).and_then(|()| {
            store
                .writer
                .replace(&self.file, sighting.0.as_bytes(), Some(0o600), &|| true)
        });
        written.with_context(|| format!("cannot write {}", self.file.display()))?;
        Ok(notice)
    }
}
