//! The totals of a scan, and the figures that are drawn from them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::hooks::HookRecords;
use super::incident::{Incident, IncidentKind, StallOutcome};

/// How many lines were read, and how many of them could not be used.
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

/// What a scan found in one transcript or in many.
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
        self.incidents_by_file.iter().flat_map(|(file, incidents)| {
            incidents
                .iter()
                .map(move |incident| (file.as_path(), incident))
        })
    }

    pub fn count(&self, kind: IncidentKind) -> usize {
        self.incidents()
            .filter(|(_, incident)| incident.kind == kind)
            .count()
    }

    /// How many sessions have such an incident. A session is a file, so a subagent's transcript counts by itself.
    pub fn sessions_with(&self, kind: IncidentKind) -> usize {
        self.incidents_by_file
            .values()
            .filter(|incidents| incidents.iter().any(|incident| incident.kind == kind))
            .count()
    }

    pub fn per_day(&self, kind: IncidentKind) -> f64 {
        self.count(kind) as f64 / self.active_days.len().max(1) as f64
    }

    /// The first and the last active day.
    pub fn date_span(&self) -> Option<(Date, Date)> {
        Some((*self.active_days.first()?, *self.active_days.last()?))
    }

    /// The counts of each day that has an incident of one of [`IncidentKind::CATEGORIES`].
    pub fn by_day(&self) -> BTreeMap<Date, BTreeMap<IncidentKind, usize>> {
        let mut days: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (_, incident) in self.incidents() {
            if IncidentKind::CATEGORIES.contains(&incident.kind)
                && let Some(day) = incident.day()
            {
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

    /// How often a turn stalled and had an outcome that passes `matches`. Failures in a row are one stall.
    pub fn count_stalls(&self, matches: impl Fn(StallOutcome) -> bool) -> usize {
        self.incidents()
            .filter(|(_, incident)| incident.ends_stall && incident.outcome.is_some_and(&matches))
            .count()
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.scanned_files += other.scanned_files;
        self.skipped.extend(other.skipped);
        self.lines.add(other.lines);
        self.active_days.extend(other.active_days);
        self.incidents_by_file.extend(other.incidents_by_file);
        self.hooks.merge(other.hooks);
        self
    }
}
