//! Turns one line of a transcript into a row. The line itself shows whose format it is in.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::format::TranscriptFormat;
use super::json_index::JsonIndex;
use super::lazy_value::LazyValue;
use super::row::{RowError, RowKind, TranscriptRow};
use crate::hosts::{claude, codex, copilot};

/// The hosts whose transcripts can be read.
pub const FORMATS: [&dyn TranscriptFormat; 3] = [
    &claude::Transcripts,
    &codex::Transcripts,
    &copilot::Transcripts,
];

/// The longest line that is read. A row with a 5 MB image, which Claude Code stores twice, fits.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// Reads one line after another, reusing its memory.
#[derive(Default)]
pub struct RowReader {
    index: JsonIndex,
    reads_activity: bool,
}

impl RowReader {
    /// A slower reader, which also fills in each row's activity and working folder.
    pub fn with_activity() -> Self {
        Self {
            reads_activity: true,
            ..Self::default()
        }
    }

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
        let root = LazyValue::root(line, self.index.read(line)?);
        let mut unknown = TranscriptRow::from(RowKind::Unknown);
        let mut has_kind = false;
        for format in FORMATS {
            let [kind, time] = format.kind_and_time(root);
            let time = parse_timestamp(time.plain_str());
            if let Some(row) = format.parse_row(kind.plain_str(), root) {
                let mut row = row?;
                row.time = time;
                if self.reads_activity {
                    row.activity = format.activity(&row.kind, root);
                }
                if self.reads_activity || !row.hooks.is_empty() {
                    row.working_dir = format.working_dir(root);
                }
                return Ok(row);
            }
            has_kind |= kind.is_string();
            unknown.time = unknown.time.or(time);
        }
        // The index proves only that brackets and quotes pair up.
        if !has_kind && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err() {
            return Err(RowError::Damaged);
        }
        Ok(unknown)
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
