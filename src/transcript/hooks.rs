//! Adds up the recorded runs of each hook.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use hookwright_core::hosts::transcript::{RecordedRun, RowKind, UNNAMED};
use jiff::Timestamp;

use super::runs::{RunJudge, RunResult};
use super::symptom;

/// A hook is slow when one run in twenty takes this long: the agent and its user wait for it.
const SLOW_MILLISECONDS: u32 = 1000;
const MAX_WORKING_DIRS: usize = 256;

/// The runs of each hook, by its event and the name that the host recorded.
#[derive(Default)]
pub struct HookRecords(pub(super) HashMap<(String, String), RunStats>);

impl HookRecords {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (hook, runs) in other.0 {
            self.0.entry(hook).or_default().merge(runs);
        }
    }
}

#[derive(Debug, Default)]
pub struct RunStats {
    pub total: usize,
    /// The runs that blocked on purpose, as far as can be told.
    pub blocked: usize,
    pub failed: usize,
    /// The failures that ended with exit code 2, which the host took for a block.
    pub blocked_by_accident: usize,
    pub bad_output: usize,
    pub timed_out: usize,
    /// The blocks with which it kept a turn going round in a loop.
    pub looped: usize,
    /// When it last went wrong in any of these ways.
    pub last_failure_time: Option<Timestamp>,
    /// The plugins that the host named, which it does only for some runs.
    pub plugins: BTreeSet<String>,
    /// The folders that the agent was in.
    working_dirs: BTreeSet<PathBuf>,
    /// The latest message of each kind of failure.
    latest_messages: BTreeMap<RunResult, (Option<Timestamp>, String)>,
    /// How many runs took each number of milliseconds.
    duration_counts: BTreeMap<u32, usize>,
}

impl RunStats {
    pub fn failure_count(&self) -> usize {
        self.failed + self.bad_output + self.timed_out + self.looped
    }

    /// False if all its runs are known to have been outside this folder.
    pub(super) fn may_have_run_in(&self, folder: &Path) -> bool {
        let is_known = (1..MAX_WORKING_DIRS).contains(&self.working_dirs.len());
        !is_known || self.working_dirs.iter().any(|dir| dir.starts_with(folder))
    }

    fn add_working_dirs(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        let room = MAX_WORKING_DIRS - self.working_dirs.len();
        let is_new = |folder: &PathBuf| !self.working_dirs.contains(folder);
        let new: Vec<_> = folders.into_iter().filter(is_new).take(room).collect();
        self.working_dirs.extend(new);
    }

    pub fn is_slow(&self) -> bool {
        self.percentile(95)
            .is_some_and(|time| time >= SLOW_MILLISECONDS)
    }

    /// A percentile of the times in milliseconds. It goes by nearest rank, so it is always the time of a real run.
    pub fn percentile(&self, percent: usize) -> Option<u32> {
        let rank = (self.duration_counts.values().sum::<usize>() * percent).div_ceil(100);
        let mut passed = 0;
        self.duration_counts.iter().find_map(|(time, runs)| {
            passed += runs;
            (passed >= rank).then_some(*time)
        })
    }

    pub fn total_milliseconds(&self) -> u64 {
        self.duration_counts
            .iter()
            .map(|(time, runs)| u64::from(*time) * *runs as u64)
            .sum()
    }

    /// The telling line of the latest failure, or else of the latest bad output.
    pub fn message(&self) -> Option<&str> {
        self.latest_messages
            .values()
            .find_map(|(_, message)| symptom::most_telling_line(message))
    }

    pub(super) fn failure_message(&self) -> Option<&str> {
        self.latest_messages
            .get(&RunResult::Failed)
            .map(|(_, message)| message.as_str())
    }

    fn add(&mut self, result: RunResult, message: String, time: Option<Timestamp>) {
        self.total += 1;
        self.blocked += usize::from(matches!(result, RunResult::Blocked | RunResult::Looped));
        self.blocked_by_accident += usize::from(result == RunResult::BlockedByAccident);
        let (count, kind) = match result {
            RunResult::Succeeded | RunResult::Inconclusive | RunResult::Blocked => return,
            RunResult::Failed | RunResult::BlockedByAccident | RunResult::FailedQuietly => {
                (&mut self.failed, RunResult::Failed)
            }
            RunResult::BadOutput => (&mut self.bad_output, result),
            RunResult::TimedOut => (&mut self.timed_out, result),
            RunResult::Looped => (&mut self.looped, result),
        };
        *count += 1;
        self.keep_latest_message(kind, (time, message));
    }

    fn keep_latest_message(&mut self, outcome: RunResult, message: (Option<Timestamp>, String)) {
        self.last_failure_time = self.last_failure_time.max(message.0);
        let latest = self.latest_messages.entry(outcome).or_default();
        if message > *latest {
            *latest = message;
        }
    }

    fn add_durations(&mut self, times: impl IntoIterator<Item = (u32, usize)>) {
        for (time, runs) in times {
            *self.duration_counts.entry(time).or_default() += runs;
        }
    }

    /// Counts a run that `trace` has recorded.
    pub fn add_traced(&mut self, result: RunResult, milliseconds: u32, time: Timestamp) {
        self.add(result, String::new(), Some(time));
        self.add_durations([(milliseconds, 1)]);
    }

    /// Takes in a second record of the same hook. The two overlap, so of each count the greater holds.
    pub fn complete_with(&mut self, other: Self) {
        if other.total >= self.total {
            self.duration_counts = other.duration_counts;
        }
        for (own, count) in [
            (&mut self.total, other.total),
            (&mut self.blocked, other.blocked),
            (&mut self.failed, other.failed),
            (&mut self.blocked_by_accident, other.blocked_by_accident),
            (&mut self.bad_output, other.bad_output),
            (&mut self.timed_out, other.timed_out),
        ] {
            *own = count.max(*own);
        }
        self.total = self.total.max(self.failure_count());
        self.last_failure_time = self.last_failure_time.max(other.last_failure_time);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.blocked += other.blocked;
        self.failed += other.failed;
        self.blocked_by_accident += other.blocked_by_accident;
        self.bad_output += other.bad_output;
        self.timed_out += other.timed_out;
        self.looped += other.looped;
        self.plugins.extend(other.plugins);
        self.add_working_dirs(other.working_dirs);
        self.add_durations(other.duration_counts);
        for (outcome, message) in other.latest_messages {
            self.keep_latest_message(outcome, message);
        }
    }
}

/// Takes in one transcript's records, in their order.
#[derive(Default)]
pub(super) struct HookRunCollector {
    pub records: HookRecords,
    judge: RunJudge,
}

impl HookRunCollector {
    pub fn add(
        &mut self,
        kind: &RowKind,
        runs: Vec<RecordedRun>,
        time: Option<Timestamp>,
        working_dir: Option<PathBuf>,
    ) {
        for judged in self.judge.add_row(kind, runs) {
            let run = judged.record;
            // Such a record is of use only for the failure that it shows.
            if run.name == UNNAMED && !judged.result.is_some_and(RunResult::is_failure) {
                continue;
            }
            let runs = self.records.0.entry((run.event, run.name)).or_default();
            runs.add_durations(run.milliseconds.map(|milliseconds| (milliseconds, 1)));
            runs.add_working_dirs(working_dir.clone());
            runs.plugins.extend(run.plugin);
            if let Some(result) = judged.result {
                runs.add(result, run.message, time);
            }
        }
    }
}
