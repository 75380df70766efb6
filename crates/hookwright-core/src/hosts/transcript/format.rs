//! What a host must say about its transcripts so that they can be read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;

use super::lazy_value::LazyValue;
use super::row::{RowError, TranscriptRow};
use crate::hosts::SearchRoots;
use crate::model::Hook;

/// Reads one line of a transcript.
pub type RowParser = fn(&[u8]) -> Result<TranscriptRow, RowError>;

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

    /// Whether a record with this name, seen through the launcher, can be of this hook. `plugins` are those
    /// that such records named.
    fn matches_recorded_name(
        &self,
        _hook: &Hook,
        _name: &str,
        _plugins: &BTreeSet<String>,
    ) -> bool {
        false
    }
}
