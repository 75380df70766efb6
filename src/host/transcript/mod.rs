//! Reading the hosts' transcripts, a line at a time. A row itself says whose format it is in.

mod outline;
mod row;
mod tail;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_run::entry::HostName;
use jiff::Timestamp;
use jiff::tz::TimeZone;
pub use row::{Entry, HookRun, Outcome, Reply, Retry, Row};
pub use tail::{Lost, Tail};
pub(super) use value::Value;

use super::{Places, claude, codex};
use crate::hook::Hook;
use outline::Outline;

/// The hosts whose transcripts can be read.
pub const FORMATS: [&dyn Format; 2] = [&claude::Transcripts, &codex::Transcripts];

/// The longest line that is read. A row with a 5 MB image, which Claude Code stores twice, fits.
pub const MAX_LINE_BYTES: usize = 16 << 20;

pub trait Format: Sync {
    fn host(&self) -> HostName;

    /// Where the host keeps transcripts, at any depth.
    fn folders(&self, places: &Places) -> Vec<PathBuf>;

    /// The session that a file belongs to, if it is named in this host's way.
    fn session<'a>(&self, file: &'a Path) -> Option<&'a str>;

    /// The members that hold a row's type and its time, in that order.
    fn kind_and_time<'a>(&self, row: Value<'a>) -> [Value<'a>; 2];

    /// The meaning of a row of this type, or `None` if the host writes no such row.
    fn read(&self, kind: &str, row: Value) -> Option<Result<Row, Unreadable>>;

    /// Whether a record with this name, seen through the launcher, can be of this hook. `plugins` are those
    /// that such records named.
    fn is_named(&self, _hook: &Hook, _name: &str, _plugins: &BTreeSet<String>) -> bool {
        false
    }
}

/// Why a line is no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    Blank,
    /// Torn, not UTF-8, or not a JSON object.
    Damaged,
    TooLong,
}

/// Reads one line after another, reusing its memory.
#[derive(Default)]
pub struct RowReader(Outline);

impl RowReader {
    /// A byte-order mark and the line's end may be there or not.
    pub fn read(&mut self, line: &[u8]) -> Result<Row, Unreadable> {
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        match line.len() {
            0 => return Err(Unreadable::Blank),
            1..=MAX_LINE_BYTES => {}
            _ => return Err(Unreadable::TooLong),
        }
        let line = simdutf8::basic::from_utf8(line).map_err(|_| Unreadable::Damaged)?;
        let root = self.0.read(line)?;
        let mut unknown = Row::from(Entry::Unknown);
        let mut has_kind = false;
        for format in FORMATS {
            let [kind, time] = format.kind_and_time(root);
            let time = read_time(time.name());
            if let Some(row) = format.read(kind.name(), root) {
                return Ok(Row { time, ..row? });
            }
            has_kind |= kind.is_text();
            unknown.time = unknown.time.or(time);
        }
        // An outline proves only that brackets and quotes pair up.
        if !has_kind && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err() {
            return Err(Unreadable::Damaged);
        }
        Ok(unknown)
    }
}

impl From<Entry> for Row {
    fn from(entry: Entry) -> Self {
        Self {
            entry,
            ..Self::default()
        }
    }
}

/// A time without a zone is taken for UTC.
fn read_time(text: &str) -> Option<Timestamp> {
    if text.is_empty() {
        return None;
    }
    text.parse()
        .ok()
        .or_else(|| TimeZone::UTC.to_timestamp(text.parse().ok()?).ok())
}
