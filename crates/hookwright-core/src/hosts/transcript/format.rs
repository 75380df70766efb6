//! What a host must say about its transcripts so that they can be read.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;

use super::lazy_value::LazyValue;
use super::row::{Activity, OccasionKind, RowError, RowKind, TranscriptRow};
use crate::hosts::SearchRoots;
use crate::model::Hook;

/// Reads one line of a transcript.
pub type RowParser = fn(&[u8]) -> Result<TranscriptRow, RowError>;

/// How the command in a record compares with the hook's entry as it is now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryMatch {
    Same,
    /// The record is of the entry before a repair, or of another version of its plugin.
    Earlier,
    /// The record does not hold the command.
    Unknown,
}

pub trait TranscriptFormat: Sync {
    fn host(&self) -> HostName;

    /// Where the host keeps transcripts, at any depth.
    fn folders(&self, roots: &SearchRoots) -> Vec<PathBuf>;

    /// The session that a file belongs to, if it is named in this host's way.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str>;

    /// The members that hold a row's type and its time, in that order.
    fn kind_and_time<'a>(&self, row: LazyValue<'a>) -> [LazyValue<'a>; 2];

    /// The meaning of a row of this type, or `None` if the host writes no such row.
    fn parse_row(&self, kind: &str, row: LazyValue) -> Option<Result<TranscriptRow, RowError>>;

    /// Whether its transcripts record runs of hooks. The methods below matter only if they do.
    fn records_hook_runs(&self) -> bool {
        false
    }

    /// Whether a record of this event can be of this hook. A host may record one of an event's several names.
    fn is_recorded_event(&self, hook: &Hook, event: &str) -> bool {
        hook.event == event
    }

    /// Whether a record with this name, seen through the launcher, can be of this hook. `plugins` are those
    /// that such records named.
    fn matches_recorded_name(&self, _hook: &Hook, _name: &str, _plugins: &[&str]) -> bool {
        false
    }

    /// For a record that can be of this hook, with its name as it was recorded.
    fn compare_with_entry(&self, _hook: &Hook, _name: &str) -> EntryMatch {
        EntryMatch::Unknown
    }

    fn working_dir(&self, _row: LazyValue) -> Option<PathBuf> {
        None
    }

    fn activity(&self, _kind: &RowKind, _row: LazyValue) -> Vec<Activity> {
        Vec::new()
    }

    /// The moment at which the hooks of this event run, if transcripts show it.
    fn occasion_of(&self, _event: &str) -> Option<OccasionKind> {
        None
    }

    /// What the matchers of a new session's hooks are compared with.
    fn new_session_subject(&self) -> &'static str {
        ""
    }

    /// Whether a transcript's path says that its session started in this folder.
    fn is_filed_under(&self, _transcript: &Path, _start_dir: &Path) -> bool {
        false
    }
}
