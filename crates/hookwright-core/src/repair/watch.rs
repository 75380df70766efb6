//! The watch list: the files that the last full heal depended on, and what each was like.
//!
//! It is read on every prompt, so it is no JSON. After the first line come records that end in NUL, each a digest in
//! sixteen hex digits and a path. An empty record ends the list.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use hookwright_run::runtime::Identity;
use hookwright_run::state::{StateDir, create_folders, file_name_for};

use super::locked_state::LockedState;
use super::state_file::set_aside_damaged;

const HEADER_LINE: &str = "hookwright watch list 1\n";
const DIGEST_HEX_DIGITS: usize = 16;

pub struct WatchList {
    file: PathBuf,
}

/// Files as they were at one moment.
pub struct WatchSnapshot(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WatchStatus {
    Unchanged,
    Changed,
    Damaged,
}

fn digest(path: &Path) -> u64 {
    Identity::read(path).map_or(0, Identity::digest)
}

impl WatchSnapshot {
    pub fn capture(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let record = |path: PathBuf| format!("{:016x}{}\0", digest(&path), path.to_string_lossy());
        Self(format!(
            "{HEADER_LINE}{}\0",
            paths.into_iter().map(record).collect::<String>()
        ))
    }
}

impl WatchList {
    /// Each set of host folders has its own list, under a `key` that tells them apart.
    pub fn new(state: &StateDir, key: &str) -> Self {
        Self {
            file: state.dir().join("watch").join(file_name_for(key) + ".list"),
        }
    }

    pub fn compare(&self) -> WatchStatus {
        let text = match fs::read_to_string(&self.file) {
            Err(error) if error.kind() != ErrorKind::InvalidData => return WatchStatus::Changed,
            read => read.unwrap_or_default(),
        };
        let Some(records) = text
            .strip_prefix(HEADER_LINE)
            .and_then(|rest| rest.strip_suffix("\0\0"))
        else {
            return WatchStatus::Damaged;
        };
        for record in records.split('\0') {
            let read = |(digits, path)| {
                Some((
                    u64::from_str_radix(digits, 16).ok()?,
                    Path::new::<str>(path),
                ))
            };
            match record.split_at_checked(DIGEST_HEX_DIGITS).and_then(read) {
                None => return WatchStatus::Damaged,
                Some((seen, path)) if seen != digest(path) => return WatchStatus::Changed,
                Some(_) => {}
            }
        }
        WatchStatus::Unchanged
    }

    /// Writes the list. If the one on disk was damaged, it is set aside and a notice is returned.
    pub fn save(
        &self,
        locked: &LockedState,
        snapshot: &WatchSnapshot,
    ) -> anyhow::Result<Option<String>> {
        let mut notice = None;
        if self.compare() == WatchStatus::Damaged {
            let damage = format!("{} is damaged", self.file.display());
            notice = Some(set_aside_damaged(&self.file, &damage)?);
        }
        let written = create_folders(self.file.parent().unwrap_or(&self.file)).and_then(|()| {
            locked
                .writer
                .replace(&self.file, snapshot.0.as_bytes(), Some(0o600), &|| true)
        });
        written.with_context(|| format!("cannot write {}", self.file.display()))?;
        Ok(notice)
    }
}
