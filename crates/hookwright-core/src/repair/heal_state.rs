//! What is kept about healing: a log of the last runs, and what is known of each host.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use hookwright_run::state::StateDir;
use hookwright_syntax::encoding::Encoding;
use serde::{Deserialize, Serialize};

use super::config_folder::ConfigFolder;
use super::locked_state::LockedState;
use super::state_file::{StateFileFormat, set_aside_damaged};

const KEPT_LINES: usize = 50;
const VERSION: u64 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HealStates {
    /// By host and config folder. An entry of version 1 names only the host, and serves each of its folders.
    hosts: BTreeMap<String, HealState>,
}

impl HealStates {
    /// A PATH that was seen in another home names that home's folders, and is left out.
    pub fn get(&self, folder: &ConfigFolder, home: &Path) -> HealState {
        let found = self
            .hosts
            .get(&folder_key(folder, home))
            .or_else(|| self.hosts.get(&folder.host));
        let mut state = found.cloned().unwrap_or_default();
        if state.home.take().is_some_and(|seen_in| seen_in != home) {
            state.path = None;
        }
        state
    }

    /// Stores the folder's state, and says whether that changed anything.
    pub fn set(&mut self, folder: &ConfigFolder, home: &Path, state: HealState) -> bool {
        let state = HealState {
            home: Some(home.to_owned()),
            ..state
        };
        self.hosts.insert(folder_key(folder, home), state.clone()) != Some(state)
    }
}

/// The key of a config folder. It stays the same when the home is renamed.
fn folder_key(folder: &ConfigFolder, home: &Path) -> String {
    format!(
        "{} {}",
        folder.host,
        folder
            .path
            .strip_prefix(home)
            .unwrap_or(&folder.path)
            .display()
    )
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HealState {
    /// The PATH that the host gave to `heal`, and so gives to its other hooks. `None` until the host has started it.
    pub path: Option<String>,
    /// Sessions that are still open go on calling `heal` after `uninstall`, and must not bring the repairs back.
    pub is_uninstalled: bool,
    home: Option<PathBuf>,
}

impl HealState {
    pub fn new(path: Option<String>, is_uninstalled: bool) -> Self {
        Self {
            path,
            is_uninstalled,
            home: None,
        }
    }
}

impl StateFileFormat for HealStates {
    const NAME: &str = "healers.json";
    const VERSION: u64 = 2;
}

/// One line of the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HealLogEntry {
    /// UTC, as in RFC 3339.
    pub time: String,
    pub trigger: String,
    /// The host that started it.
    pub from: Option<String>,
    pub duration_ms: u64,
    pub checked: usize,
    pub repaired: usize,
    pub open: usize,
    /// Nothing had changed, so the counts are those of an earlier run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub now_running: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

pub struct HealLog {
    file: PathBuf,
    /// Oldest first. A newer release's lines are kept as they are.
    lines: Vec<serde_json::Value>,
    is_damaged: bool,
}

impl HealLog {
    pub fn read(state: &StateDir) -> Self {
        let file = state.dir().join("heals.jsonl");
        let bytes = fs::read(&file).unwrap_or_default();
        let text = Encoding::detect(&bytes).decode(&bytes).0;
        let written = text.lines().filter(|line| !line.trim().is_empty());
        let read = written
            .clone()
            .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
        let lines: Vec<_> = read.filter(|line| line["version"].is_u64()).collect();
        Self {
            file,
            is_damaged: lines.len() < written.count(),
            lines,
        }
    }

    /// The last `count` entries, oldest first.
    pub fn last(&self, count: usize) -> Vec<HealLogEntry> {
        let recent = &self.lines[self.lines.len().saturating_sub(count)..];
        recent
            .iter()
            .filter_map(|line| HealLogEntry::deserialize(line).ok())
            .collect()
    }

    /// Adds a line. A damaged log is set aside, its whole lines are kept, and `entry` gets a notice.
    pub fn append(mut self, locked: &LockedState, entry: &mut HealLogEntry) -> anyhow::Result<()> {
        if self.is_damaged {
            entry.notices.push(set_aside_damaged(
                &self.file,
                &format!("{} is damaged", self.file.display()),
            )?);
        }
        let mut line = serde_json::to_value(&*entry)?;
        line["version"] = VERSION.into();
        self.lines.push(line);
        let kept = &self.lines[self.lines.len().saturating_sub(KEPT_LINES)..];
        let text: String = kept.iter().map(|line| format!("{line}\n")).collect();
        let written = locked
            .writer
            .replace(&self.file, text.as_bytes(), Some(0o600), &|| true);
        written.with_context(|| format!("cannot write {}", self.file.display()))
    }
}
