//! Adds up the recorded runs of each hook.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hookwright_core::hosts::transcript::{RecordedRun, RowKind, RunOutcome};
use hookwright_protocol::{EventKind, event_kind};
use jiff::Timestamp;

use super::symptom;

/// A hook is slow when one run in twenty takes this long: the agent and its user wait for it.
const SLOW_MILLISECONDS: u32 = 1000;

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
    /// When it last failed, gave bad output or timed out.
    pub last_failure_time: Option<Timestamp>,
    /// The plugins that the host named, which it does only for some runs.
    pub plugins: BTreeSet<String>,
    /// The latest message of each kind of failure.
    latest_messages: BTreeMap<RunOutcome, (Option<Timestamp>, String)>,
    /// How many runs took each number of milliseconds.
    duration_counts: BTreeMap<u32, usize>,
}

impl RunStats {
    pub fn failure_count(&self) -> usize {
        self.failed + self.bad_output + self.timed_out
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
            .get(&RunOutcome::Failed)
            .map(|(_, message)| message.as_str())
    }

    fn add(&mut self, outcome: RunOutcome, message: String, time: Option<Timestamp>) {
        let is_accident = outcome == RunOutcome::Blocked && symptom::is_accidental_block(&message);
        let outcome = if is_accident {
            RunOutcome::Failed
        } else {
            outcome
        };
        self.total += 1;
        self.blocked_by_accident += usize::from(is_accident);
        match outcome {
            RunOutcome::Succeeded => return,
            RunOutcome::Blocked => {
                self.blocked += 1;
                return;
            }
            RunOutcome::Failed => self.failed += 1,
            RunOutcome::BadOutput => self.bad_output += 1,
            RunOutcome::TimedOut => self.timed_out += 1,
        }
        self.keep_latest_message(outcome, (time, message));
    }

    fn keep_latest_message(&mut self, outcome: RunOutcome, message: (Option<Timestamp>, String)) {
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

    pub(super) fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.blocked += other.blocked;
        self.failed += other.failed;
        self.blocked_by_accident += other.blocked_by_accident;
        self.bad_output += other.bad_output;
        self.timed_out += other.timed_out;
        self.plugins.extend(other.plugins);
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
    /// The runs of Stop hooks since the model last spoke, which their summary repeats.
    recent_stop_runs: Vec<RecordedRun>,
}

impl HookRunCollector {
    pub fn add(&mut self, kind: &RowKind, runs: Vec<RecordedRun>, time: Option<Timestamp>) {
        let is_summary = *kind == RowKind::StopHooksRan;
        for run in runs {
            let earlier = if is_summary {
                self.take_earlier(&run)
            } else {
                None
            };
            if !is_summary && event_kind(&run.event) == EventKind::Stop {
                self.recent_stop_runs.push(run.clone());
            }
            let runs = self.records.0.entry((run.event, run.name)).or_default();
            let is_timed_already = earlier
                .as_ref()
                .is_some_and(|earlier| earlier.milliseconds.is_some());
            if !is_timed_already && let Some(milliseconds) = run.milliseconds {
                runs.add_durations([(milliseconds, 1)]);
            }
            runs.plugins.extend(run.plugin);
            if earlier.is_none() {
                runs.add(run.outcome, run.message, time);
            }
        }
        if is_summary || matches!(kind, RowKind::Reply(_) | RowKind::Prompt) {
            self.recent_stop_runs.clear();
        }
    }

    /// Takes the earlier record of a run that a summary repeats. A hook that blocked can go by another name in the
    /// summary, where it has no time.
    fn take_earlier(&mut self, run: &RecordedRun) -> Option<RecordedRun> {
        let is_renamed = |earlier: &RecordedRun| {
            earlier.outcome == RunOutcome::Blocked && run.milliseconds.is_none()
        };
        let same = self
            .recent_stop_runs
            .iter()
            .position(|earlier| earlier.name == run.name);
        let index = same.or_else(|| self.recent_stop_runs.iter().position(is_renamed))?;
        Some(self.recent_stop_runs.swap_remove(index))
    }
}
