//! One line of the log. The names of the fields are stored, and must not change.

use std::path::PathBuf;

use hookwright_core::hosts::runtime::Verdict;
use serde::{Deserialize, Serialize};

use crate::transcript::RunResult;

pub(super) const VERSION: u32 = 1;

/// A run so far. A slow one has several records, of which the last holds. None has anything of its input or output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RunRecord {
    pub version: u32,
    pub run: String,
    /// In microseconds since 1970.
    pub start: i64,
    /// How long it has run, in microseconds.
    pub micros: u64,
    pub host: String,
    /// The keys of its command: see [`hookwright_core::repair::KnownHook`].
    pub keys: Vec<String>,
    /// The key of the launcher's options, unless the command was started as it is.
    pub form: Option<String>,
    pub plugin_root: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub event: Option<String>,
    pub tool: Option<String>,
    pub call: Option<String>,
    pub session: Option<String>,
    /// `None` while it runs.
    pub end: Option<RunEnd>,
    /// From its [`OutputClosed`], if it has one.
    #[serde(skip)]
    pub closed_micros: Option<u64>,
}

/// The other kind of line: a background child has closed the output of a run, this long after the run's start.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct OutputClosed {
    pub version: u32,
    pub run: String,
    pub closed_micros: u64,
}

/// What the host makes of a run, if the hook's entry asks for nothing special.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunEnd {
    /// `None` if a signal ended it.
    pub exit: Option<i32>,
    pub verdict: Verdict,
    pub result: RunResult,
    pub ends_turn: bool,
    /// A background child kept its output open.
    pub held_open: bool,
}

/// When the next record of a run is due, if it goes on. The gaps grow, so that ten minutes take some forty records.
pub(super) fn next_record_due(micros: u64) -> u64 {
    micros.saturating_add((micros / 4).max(200_000))
}
