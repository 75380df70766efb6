//! The judgement on one hook.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::transcript::RunResult;

/// What the records show of a hook since it last changed.
#[derive(Debug, Default)]
pub struct HookRecord {
    /// Its latest failure, if no sound run has followed.
    pub failure: Option<Failure>,
    /// Whether a run is on record that ended well, or refused on purpose.
    pub has_sound_run: bool,
    /// Why its earlier failures no longer count, if it has any.
    pub recovery: Option<Recovery>,
    /// When its scripts or its plugin last changed.
    pub changed: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recovery {
    /// The hook has changed since, or what it lacked has arrived.
    Repaired,
    RanSoundly,
}

#[derive(Debug)]
pub struct Failure {
    pub source: Source,
    pub result: RunResult,
    pub message: String,
    pub exit_code: Option<i32>,
    pub time: Timestamp,
    /// How many runs in a row have failed, as far as they were read.
    pub count: usize,
    /// The folder of the session, if that was another project's.
    pub other_project: Option<PathBuf>,
    /// Why the hook may be sound all the same.
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Host,
    Launcher,
    Trace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The record fits another hook just as well.
    SharedName,
    /// It failed in another project, and has run soundly in this one.
    SoundHere,
    /// Sound runs may have followed, and would have left no record.
    LaterRunsUnknown,
}

impl HookRecord {
    pub fn is_failing(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.doubt.is_none())
    }

    pub fn is_seen_to_work(&self) -> bool {
        self.has_sound_run && self.failure.is_none()
    }
}
