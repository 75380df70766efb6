//! Reading the hosts' transcripts, a line at a time. A row itself says whose format it is in.

mod json_index;
mod lazy_value;
mod row;
mod tail;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::json_index::JsonIndex;
use super::{SearchRoots, claude, codex};
use crate::model::Hook;

pub(super) use lazy_value::LazyValue;
pub use row::{RecordedRun, Reply, RetryReason, RowKind, RunOutcome, TranscriptRow};
pub use tail::{LostRow, ReverseRows};

/// The hosts whose transcripts can be read.
pub const FORMATS: [&dyn TranscriptFormat; 2] = [&claude::Transcripts, &codex::Transcripts];

/// The longest line that is read. A row with a 5 MB image, which Claude Code stores twice, fits.
pub const MAX_LINE_BYTES: usize = 16 << 20;

pub trait TranscriptFormat: Sync {
    fn host(&self) -> HostName;

    /// Where the host keeps transcripts, at any depth.
    fn folders(&self, places: &SearchRoots) -> Vec<PathBuf>;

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

/// Why a line is no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowError {
    Blank,
    /// Torn, not UTF-8, or not a JSON object.
    Damaged,
    TooLong,
}

/// Reads one line after another, reusing its memory.
#[derive(Default)]
pub struct RowReader(JsonIndex);

impl RowReader {
    /// A byte-order mark and the line's end may be there or not.
    pub fn read(&mut self, line: &[u8]) -> Result<TranscriptRow, RowError> {
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        match line.len() {
            0 => return Err(RowError::Blank),
            1..=MAX_LINE_BYTES => {}
            _ => return Err(RowError::TooLong),
        }
        let line = simdutf8::basic::from_utf8(line).map_err(|_| RowError::Damaged)?;
        let root = self.0.read(line)?;
        let mut unknown = TranscriptRow::from(RowKind::Unknown);
        let mut has_kind = false;
        for format in FORMATS {
            let [kind, time] = format.kind_and_time(root);
            let time = parse_timestamp(time.plain_str());
            if let Some(row) = format.parse_row(kind.plain_str(), root) {
                return Ok(TranscriptRow { time, ..row? });
            }
            has_kind |= kind.is_string();
            unknown.time = unknown.time.or(time);
        }
        // An outline proves only that brackets and quotes pair up.
        if !has_kind && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err() {
            return Err(RowError::Damaged);
        }
        Ok(unknown)
    }
}

impl From<RowKind> for TranscriptRow {
    fn from(entry: RowKind) -> Self {
        Self {
            kind: entry,
            ..Self::default()
        }
    }
}

/// A time without a zone is taken for UTC.
fn parse_timestamp(text: &str) -> Option<Timestamp> {
    if text.is_empty() {
        return None;
    }
    text.parse()
        .ok()
        .or_else(|| TimeZone::UTC.to_timestamp(text.parse().ok()?).ok())
}
