//! The folders of the user's terminal PATH, in which the launcher looks last for a program that its host cannot find.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::dir::{FORMAT_VERSION, StateDir};
use super::storage::write_atomically;

const MAX_FOLDERS: usize = 64;

#[derive(Serialize, Deserialize)]
struct TerminalPathFile {
    version: u32,
    folders: Vec<PathBuf>,
}

impl StateDir {
    fn terminal_path_file(&self) -> PathBuf {
        self.dir.join("terminal-path.json")
    }

    /// Empty if the file is missing or damaged.
    pub fn terminal_folders(&self) -> Vec<PathBuf> {
        let bytes = std::fs::read(self.terminal_path_file()).unwrap_or_default();
        let stored = serde_json::from_slice::<TerminalPathFile>(&bytes).ok();
        let stored = stored.filter(|stored| stored.version == FORMAT_VERSION);
        stored.map(|stored| stored.folders).unwrap_or_default()
    }

    /// Puts `folders` before those that are known. Those stay, since an agent's shell has a shorter PATH than a terminal.
    pub fn remember_terminal_folders(&self, mut folders: Vec<PathBuf>) -> std::io::Result<()> {
        let known = self.terminal_folders();
        for folder in &known {
            if !folders.contains(folder) && folder.is_dir() {
                folders.push(folder.clone());
            }
        }
        folders.truncate(MAX_FOLDERS);
        if folders == known {
            return Ok(());
        }
        let version = FORMAT_VERSION;
        let bytes = serde_json::to_vec(&TerminalPathFile { version, folders })?;
        self.create()?;
        write_atomically(&self.terminal_path_file(), &bytes, 0o600)
    }
}
