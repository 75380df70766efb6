//! Reads one transcript in two stages: chunks of lines are filtered in any order, and the rows are then added in theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hookwright_core::hosts::transcript::{RowError, RowKind, RowReader, TranscriptRow};
use jiff::Timestamp;
use jiff::civil::Date;

use super::hooks::HookRunCollector;
use super::incident::{RowPosition, utc_date};
use super::report::{LineCounts, TranscriptReport};
use super::since::StartTime;
use super::turn::TurnTracker;

const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

/// Counts the lines and days of a chunk of a file, and picks out the rows that mean something.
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

    /// The row and its line within the chunk, unless the row can be ignored.
    pub fn filter_line(
        &mut self,
        reader: &mut RowReader,
        line: Result<&[u8], RowError>,
    ) -> Option<(u64, TranscriptRow)> {
        self.lines.all += 1;
        let row = line
            .and_then(|line| reader.read(line))
            .inspect_err(|error| self.count_unreadable(*error))
            .ok()?;
        self.lines.unknown += u64::from(row.kind == RowKind::Unknown);
        if let Some(time) = row.time
            && self.since.includes(row.time)
        {
            let day = Some(time.as_second().div_euclid(SECONDS_IN_A_DAY));
            if std::mem::replace(&mut self.latest_day, day) != day {
                self.days.insert(utc_date(time));
            }
        }
        let is_relevant =
            !matches!(row.kind, RowKind::Other | RowKind::Unknown) || !row.hooks.is_empty();
        is_relevant.then_some((self.lines.all, row))
    }

    fn count_unreadable(&mut self, error: RowError) {
        match error {
            RowError::Blank => {}
            RowError::Damaged => self.lines.damaged += 1,
            RowError::TooLong => self.lines.too_long += 1,
        }
    }
}

/// Follows the rows of one transcript, in their order.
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
        let position = RowPosition {
            line: self.report.lines.all + line,
            time: self.latest_time,
        };
        if self.since.includes(position.time) {
            self.hooks
                .add(&row.kind, row.hooks, position.time, row.working_dir);
        }
        self.turns[usize::from(row.is_sidechain)].add_row(row.kind, position);
    }

    /// Adds a chunk's counts. Call it after adding that chunk's rows, whose lines are numbered from the earlier counts.
    pub fn end_chunk(&mut self, filter: RowFilter) {
        self.report.lines.add(filter.lines);
        self.report.active_days.extend(filter.days);
    }

    pub fn finish(self, file: &Path) -> TranscriptReport {
        let incidents = self.turns.into_iter().flat_map(TurnTracker::finish);
        let mut incidents: Vec<_> = incidents
            .filter(|incident| self.since.includes(incident.position.time))
            .collect();
        incidents.sort_by_key(|incident| (incident.position.line, incident.kind));
        let mut incidents_by_file = BTreeMap::new();
        if !incidents.is_empty() {
            incidents_by_file.insert(file.to_owned(), incidents);
        }
        TranscriptReport {
            scanned_files: 1,
            incidents_by_file,
            hooks: self.hooks.records,
            ..self.report
        }
    }
}
