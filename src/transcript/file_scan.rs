//! The two halves of reading one transcript: sifting its lines, in any order, and following its rows, in theirs.

use std::collections::BTreeSet;
use std::path::Path;

use hookwright_core::hosts::transcript::{RowError, RowKind, RowReader, TranscriptRow};
use jiff::Timestamp;
use jiff::civil::Date;

use super::hooks::HookRunCollector;
use super::incident::{RowPosition, utc_date};
use super::turn::TurnTracker;
use super::{StartTime, TranscriptReport};

const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

#[derive(Debug, Clone, Copy, Default)]
pub struct LineCounts {
    pub all: u64,
    /// Torn, not UTF-8, or not a JSON object.
    pub damaged: u64,
    pub too_long: u64,
    pub unknown: u64,
}

impl LineCounts {
    pub(super) fn add(&mut self, other: Self) {
        self.all += other.all;
        self.damaged += other.damaged;
        self.too_long += other.too_long;
        self.unknown += other.unknown;
    }
}

/// Counts the lines and days of a stretch of a file, and picks out the rows that mean something.
#[derive(Default)]
pub(super) struct RowFilter {
    since: StartTime,
    lines: LineCounts,
    days: BTreeSet<Date>,
    latest_day: Option<i64>,
}

impl RowFilter {
    pub fn new(since: StartTime) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    /// The row and its line within the stretch.
    pub fn filter_line(
        &mut self,
        reader: &mut RowReader,
        line: Result<&[u8], RowError>,
    ) -> Option<(u64, TranscriptRow)> {
        self.lines.all += 1;
        let row = line
            .and_then(|line| reader.read(line))
            .inspect_err(|why| self.count_unreadable(*why))
            .ok()?;
        self.lines.unknown += u64::from(row.kind == RowKind::Unknown);
        if let Some(time) = row.time.filter(|_| self.since.includes(row.time)) {
            let day = Some(time.as_second().div_euclid(SECONDS_IN_A_DAY));
            if std::mem::replace(&mut self.latest_day, day) != day {
                self.days.insert(utc_date(time));
            }
        }
        let means_something =
            !matches!(row.kind, RowKind::Other | RowKind::Unknown) || !row.hooks.is_empty();
        means_something.then_some((self.lines.all, row))
    }

    fn count_unreadable(&mut self, why: RowError) {
        match why {
            RowError::Blank => {}
            RowError::Damaged => self.lines.damaged += 1,
            RowError::TooLong => self.lines.too_long += 1,
        }
    }
}

#[derive(Default)]
pub(super) struct FileScan {
    since: StartTime,
    report: TranscriptReport,
    /// The main agent's, and those of subagents, which older hosts write into the same file.
    turns: [TurnTracker; 2],
    hooks: HookRunCollector,
    latest_time: Option<Timestamp>,
}

impl FileScan {
    pub fn new(since: StartTime) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    pub fn add_row(&mut self, line: u64, row: TranscriptRow) {
        self.latest_time = row.time.or(self.latest_time);
        let at = RowPosition {
            line: self.report.lines.all + line,
            time: self.latest_time,
        };
        if self.since.includes(at.time) {
            self.hooks.add(&row.kind, row.hooks, at.time);
        }
        self.turns[usize::from(row.is_sidechain)].add_row(row.kind, at);
    }

    /// To be called after the stretch's rows were followed.
    pub fn end_chunk(&mut self, sieve: RowFilter) {
        self.report.lines.add(sieve.lines);
        self.report.active_days.extend(sieve.days);
    }

    pub fn finish(self, file: &Path) -> TranscriptReport {
        let incidents = self.turns.into_iter().flat_map(TurnTracker::finish);
        let mut incidents: Vec<_> = incidents
            .filter(|incident| self.since.includes(incident.position.time))
            .collect();
        incidents.sort_by_key(|incident| (incident.position.line, incident.kind));
        let files = (!incidents.is_empty())
            .then(|| (file.to_owned(), incidents))
            .into_iter()
            .collect();
        TranscriptReport {
            scanned_files: 1,
            incidents_by_file: files,
            hooks: self.hooks.records,
            ..self.report
        }
    }
}
