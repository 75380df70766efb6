//! The input and output of runs, which are kept only under `trace on --payloads`.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use hookwright_run::state::{StateDir, create_folders};
use serde::{Deserialize, Serialize};

use super::log::open_private;
use super::switch::trace_folder;

pub(super) const VERSION: u32 = 1;
/// A run with more input than this is not kept.
pub(super) const MAX_INPUT_BYTES: usize = 8 << 20;
/// Past either limit, the oldest are removed.
const MAX_FILES: usize = 500;
const MAX_TOTAL_BYTES: u64 = 64 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Payload {
    pub(super) version: u32,
    pub stdin: String,
    pub stdout: String,
    pub stderr: String,
}

pub struct PayloadStore {
    folder: PathBuf,
}

impl PayloadStore {
    pub fn new(state: &StateDir) -> Self {
        Self {
            folder: trace_folder(state).join("payloads"),
        }
    }

    /// Nothing is stored without the folder, so a hook that is still running after `trace off` leaves nothing.
    pub fn create(&self) -> anyhow::Result<()> {
        create_folders(&self.folder)
            .with_context(|| format!("cannot make {}", self.folder.display()))
    }

    pub fn remove(&self) -> anyhow::Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        fs::remove_dir_all(&self.folder)
            .with_context(|| format!("cannot remove {}", self.folder.display()))
    }

    /// A run's id comes from a file that anybody may have edited, so it must not lead out of the folder.
    fn file(&self, run: &str) -> PathBuf {
        let name: String = run.chars().filter(char::is_ascii_hexdigit).collect();
        self.folder.join(name + ".json")
    }

    pub fn has(&self, run: &str) -> bool {
        self.file(run).is_file()
    }

    pub fn read(&self, run: &str) -> anyhow::Result<Payload> {
        let file = self.file(run);
        let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", file.display()))
    }

    pub(super) fn save(&self, run: &str, payload: &Payload) -> io::Result<()> {
        let path = self.file(run);
        let mut file = open_private(&path, File::options().write(true).truncate(true))?;
        file.write_all(&serde_json::to_vec(payload)?)
            .inspect_err(|_| drop(fs::remove_file(&path)))?;
        self.remove_oldest()
    }

    fn remove_oldest(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if let Ok(found) = entry.metadata() {
                files.push((Reverse(found.modified()?), found.len(), entry.path()));
            }
        }
        files.sort();
        let mut total = 0;
        for (index, (_, length, path)) in files.into_iter().enumerate() {
            total += length;
            if index >= MAX_FILES || total > MAX_TOTAL_BYTES {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
