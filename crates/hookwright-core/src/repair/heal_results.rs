//! The folder in which heals leave their results for the next one.
//!
//! A file has one line with its format and its checksum, and then JSON. It only saves time, so one that cannot be read
//! or written is passed over in silence.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use hookwright_run::state::{StateDir, file_name_for, write_atomically};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::content::sha256_hex;
use super::locked_state::LockedState;
use crate::fs::{MAX_FILE_BYTES, read_uncached};

const FORMAT: &str = "hookwright heal result 1";
const MAX_FILES: usize = 64;
const MAX_FOLDER_BYTES: u64 = 2 * MAX_FILE_BYTES;

pub struct HealResultFile {
    folder: PathBuf,
    name: String,
}

impl HealResultFile {
    /// Heals that take turns, such as those of two projects, keep their results apart by `key`.
    pub fn new(state: &StateDir, key: &str) -> Self {
        Self {
            folder: state.dir().join("results"),
            name: file_name_for(key) + ".result",
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = read_uncached(&self.folder.join(&self.name)).ok()?;
        let (header, json) = str::from_utf8(&bytes).ok()?.split_once('\n')?;
        if header != header_for(json) {
            return None;
        }
        serde_json::from_str(json).ok()
    }

    /// Writes the file, and removes the oldest ones that the folder has no room for.
    pub fn save(&self, _: &LockedState, result: &impl Serialize) {
        let Ok(json) = serde_json::to_string(result) else {
            return;
        };
        let text = format!("{}\n{json}", header_for(&json));
        let file = self.folder.join(&self.name);
        if text.len() as u64 <= MAX_FILE_BYTES
            && write_atomically(&file, text.as_bytes(), 0o600).is_ok()
        {
            remove_oldest(&self.folder, &file);
        }
    }
}

fn header_for(json: &str) -> String {
    format!("{FORMAT} {}", sha256_hex(json.as_bytes()))
}

/// `newest` stays, whatever the clock has said of the others.
fn remove_oldest(folder: &Path, newest: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect();
    files.sort_by_key(|(path, metadata)| (path != newest, Reverse(metadata.modified().ok())));
    let mut bytes = 0;
    for (index, (path, metadata)) in files.iter().enumerate() {
        bytes += metadata.len();
        if index >= MAX_FILES || bytes > MAX_FOLDER_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}
