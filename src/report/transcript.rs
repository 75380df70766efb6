//! The two halves of reading one transcript: sifting its lines, in any order, and following its rows, in theirs.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Date;

use super::hooks::HookLog;
use super::incident::{Position, day_of};
use super::turn::Turns;
use super::{Report, Since};
use crate::host::transcript::{Entry, Row, RowReader, Unreadable};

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
pub(super) struct Sieve {
    since: Since,
    lines: LineCounts,
    days: BTreeSet<Date>,
    latest_day: Option<i64>,
}

impl Sieve {
    pub fn new(since: Since) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    /// The row and its line within the stretch.
    pub fn sift(
        &mut self,
        reader: &mut RowReader,
        line: Result<&[u8], Unreadable>,
    ) -> Option<(u64, Row)> {
        self.lines.all += 1;
        let row = line
            .and_then(|line| reader.read(line))
            .inspect_err(|why| self.count_lost(*why))
            .ok()?;
        self.lines.unknown += u64::from(row.entry == Entry::Unknown);
        if let Some(time) = row.time.filter(|_| self.since.includes(row.time)) {
            let day = Some(time.as_second().div_euclid(SECONDS_IN_A_DAY));
            if std::mem::replace(&mut self.latest_day, day) != day {
                self.days.insert(day_of(time));
            }
        }
        let means_something =
            !matches!(row.entry, Entry::Other | Entry::Unknown) || !row.hooks.is_empty();
        means_something.then_some((self.lines.all, row))
    }

    fn count_lost(&mut self, why: Unreadable) {
        match why {
            Unreadable::Blank => {}
            Unreadable::Damaged => self.lines.damaged += 1,
            Unreadable::TooLong => self.lines.too_long += 1,
        }
    }
}

#[derive(Default)]
pub(super) struct Transcript {
    since: Since,
    report: Report,
    /// The main agent's, and those of subagents, which older hosts write into the same file.
    turns: [Turns; 2],
    hooks: HookLog,
    latest_time: Option<Timestamp>,
}

impl Transcript {
    pub fn new(since: Since) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    pub fn follow(&mut self, line: u64, row: Row) {
        self.latest_time = row.time.or(self.latest_time);
        let at = Position {
            line: self.report.lines.all + line,
            time: self.latest_time,
        };
        if self.since.includes(at.time) {
            self.hooks.add(&row.entry, row.hooks, at.time);
        }
        self.turns[usize::from(row.is_sidechain)].follow(row.entry, at);
    }

    /// To be called after the stretch's rows were followed.
    pub fn end_stretch(&mut self, sieve: Sieve) {
        self.report.lines.add(sieve.lines);
        self.report.days.extend(sieve.days);
    }

    pub fn finish(self, file: &Path) -> Report {
        let incidents = self.turns.into_iter().flat_map(Turns::finish);
        let mut incidents: Vec<_> = incidents
            .filter(|incident| self.since.includes(incident.at.time))
            .collect();
        incidents.sort_by_key(|incident| (incident.at.line, incident.kind));
        let files = (!incidents.is_empty())
            .then(|| (file.to_owned(), incidents))
            .into_iter()
            .collect();
        Report {
            scanned_files: 1,
            files,
            hooks: self.hooks.records,
            ..self.report
        }
    }
}
