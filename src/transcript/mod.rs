//! What went wrong in past sessions, counted from the hosts' transcripts. Nothing here writes.

mod cause;
mod file_scan;
mod files;
mod hooks;
mod incident;
mod lines;
mod scan;
mod since;
mod symptom;
mod turn;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::civil::Date;

pub use cause::{Cause, HookHistory, attribute_runs};
pub use file_scan::LineCounts;
pub use files::TranscriptFiles;
pub use hooks::{HookRecords, RunStats};
pub use incident::{Incident, IncidentKind, StallOutcome};
pub use scan::scan;
pub use since::StartTime;

#[derive(Default)]
pub struct TranscriptReport {
    pub roots: Vec<PathBuf>,
    pub scanned_files: usize,
    /// Files and folders that could not be read to their end, and why.
    pub skipped: Vec<(PathBuf, String)>,
    pub lines: LineCounts,
    /// The days on which anything was written, in UTC.
    pub active_days: BTreeSet<Date>,
    /// The incidents of each file that has any, in the order of their lines.
    pub incidents_by_file: BTreeMap<PathBuf, Vec<Incident>>,
    pub hooks: HookRecords,
}

impl TranscriptReport {
    pub fn incidents(&self) -> impl Iterator<Item = (&Path, &Incident)> {
        self.incidents_by_file
            .iter()
            .flat_map(|(file, incidents)| incidents.iter().map(move |one| (file.as_path(), one)))
    }

    pub fn count(&self, kind: IncidentKind) -> usize {
        self.incidents()
            .filter(|(_, incident)| incident.kind == kind)
            .count()
    }

    /// A session is a file, so a subagent's transcript counts by itself.
    pub fn sessions_with(&self, kind: IncidentKind) -> usize {
        self.incidents_by_file
            .values()
            .filter(|incidents| incidents.iter().any(|one| one.kind == kind))
            .count()
    }

    pub fn per_day(&self, kind: IncidentKind) -> f64 {
        self.count(kind) as f64 / self.active_days.len().max(1) as f64
    }

    /// Only the days with an incident of one of [`Kind::CATEGORIES`].
    pub fn by_day(&self) -> BTreeMap<Date, BTreeMap<IncidentKind, usize>> {
        let mut days: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (_, incident) in self
            .incidents()
            .filter(|(_, one)| IncidentKind::CATEGORIES.contains(&one.kind))
        {
            if let Some(day) = incident.day() {
                *days
                    .entry(day)
                    .or_default()
                    .entry(incident.kind)
                    .or_default() += 1;
            }
        }
        days
    }

    /// How many leaks there are for each value of `key`, the most frequent first.
    pub fn leaks_by(&self, key: fn(&Incident) -> &str) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::new();
        for (_, leak) in self
            .incidents()
            .filter(|(_, incident)| incident.kind == IncidentKind::Leak)
        {
            *counts.entry(key(leak)).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    /// How often a turn stalled and came to such an end. Failures in a row are one stall.
    pub fn count_stalls(&self, wanted: impl Fn(StallOutcome) -> bool) -> usize {
        self.incidents()
            .filter(|(_, one)| one.ends_stall && one.outcome.is_some_and(&wanted))
            .count()
    }

    fn merge(mut self, other: Self) -> Self {
        self.scanned_files += other.scanned_files;
        self.skipped.extend(other.skipped);
        self.lines.add(other.lines);
        self.active_days.extend(other.active_days);
        self.incidents_by_file.extend(other.incidents_by_file);
        self.hooks.merge(other.hooks);
        self
    }
}
