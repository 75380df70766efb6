//! The records of hooks that the launcher had to answer for: one file per hook and kind of failure.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::dir::{FORMAT_VERSION, StateDir};
use super::storage::{RETENTION, file_name_for, remove_stale, write_atomically};

const LABEL_LENGTH: usize = 200;

/// Why the launcher answered in a hook's place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    CouldNotStart,
    Crashed,
    InvalidOutput,
    TimedOut,
    BadArguments,
}

/// A hook's latest failure. It holds nothing of the payload, the hook's output or the environment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureRecord {
    pub version: u32,
    pub kind: FailureKind,
    /// The author's command, shortened.
    pub command: String,
    /// The folder of the plugin that the hook belongs to.
    pub plugin: Option<String>,
    pub host: Option<String>,
    pub event: Option<String>,
    /// What happened, as the rest of a sentence that starts with "the hook".
    pub reason: String,
    pub count: u64,
    /// When it last happened, in seconds since 1970.
    pub last: u64,
    /// When the file of a record that was read was written, which is more exact.
    #[serde(skip)]
    pub written: Option<SystemTime>,
}

impl FailureRecord {
    pub fn new(
        kind: FailureKind,
        command: String,
        plugin: Option<String>,
        reason: String,
    ) -> FailureRecord {
        FailureRecord {
            version: FORMAT_VERSION,
            kind,
            command,
            plugin,
            host: None,
            event: None,
            reason,
            count: 1,
            last: now(),
            written: None,
        }
    }

    /// The author's command as a record or a notice holds it: short, and on one line.
    pub fn label_for(command: &str) -> String {
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        command.chars().take(LABEL_LENGTH).map(printable).collect()
    }
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}

fn read(file: &Path) -> Option<FailureRecord> {
    let failure: FailureRecord = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (failure.version == FORMAT_VERSION && now().saturating_sub(failure.last) < RETENTION.as_secs())
        .then_some(failure)
}

impl StateDir {
    /// The failures of the last week, newest first.
    pub fn failures(&self) -> Vec<FailureRecord> {
        let files = fs::read_dir(self.failure_folder())
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let records = files.filter(|file| {
            file.extension()
                .is_some_and(|extension| extension == "json")
        });
        let read_with_time = |file: PathBuf| {
            let written = fs::metadata(&file).and_then(|it| it.modified()).ok();
            read(&file).map(|record| FailureRecord { written, ..record })
        };
        let mut failures: Vec<_> = records.filter_map(read_with_time).collect();
        failures.sort_by(|a, b| b.last.cmp(&a.last).then_with(|| a.command.cmp(&b.command)));
        failures
    }

    /// Adds `failure` to its hook's count.
    pub fn record_failure(&self, failure: &FailureRecord) -> io::Result<()> {
        let file = self.failure_file(failure.kind, &failure.command, failure.plugin.as_deref());
        let earlier = read(&file).map_or(0, |earlier| earlier.count);
        if earlier == 0 {
            remove_stale(&self.failure_folder());
        }
        let counted = FailureRecord {
            count: earlier.saturating_add(failure.count),
            ..failure.clone()
        };
        write_atomically(&file, &serde_json::to_vec(&counted)?, 0o600)
    }

    /// Drops the record of a failure that is over.
    pub fn clear_failure(&self, kind: FailureKind, command: &str, plugin: Option<&str>) {
        let _ = fs::remove_file(self.failure_file(kind, command, plugin));
    }

    fn failure_folder(&self) -> PathBuf {
        self.dir.join("failures")
    }

    fn failure_file(&self, kind: FailureKind, command: &str, plugin: Option<&str>) -> PathBuf {
        let name = file_name_for(&format!(
            "{}\n{}\n{command}",
            kind as u8,
            plugin.unwrap_or_default()
        ));
        self.failure_folder().join(name + ".json")
    }
}
