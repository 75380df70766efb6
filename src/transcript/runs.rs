//! Says what became of each recorded run. `report` counts these results, and `status` judges hooks by them.

use foldhash::HashMap;
use hookwright_core::hosts::transcript::{RecordedRun, RowKind, RunOutcome};
use hookwright_protocol::{EventKind, event_kind};
use serde::{Deserialize, Serialize};

use super::accident;

/// This many blocks at the end of one turn, with no tool call between them, are a loop.
pub const LOOP_BLOCKS: usize = 5;
/// Of a longer message the start and the end are kept, where interpreters name the cause.
const MAX_MESSAGE_BYTES: usize = 4096;
/// No real turn ends with more runs.
const MAX_STOP_RUNS: usize = 1000;

/// The names are stored in the records of `trace`, and printed in its JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunResult {
    Succeeded,
    /// It did not fail, and nothing shows that it did its job.
    Inconclusive,
    /// It said no on purpose, as far as can be told.
    Blocked,
    Failed,
    /// It failed with exit code 2, which the host took for a refusal.
    BlockedByAccident,
    /// It failed, and exited with 0 all the same.
    FailedQuietly,
    BadOutput,
    TimedOut,
    /// It kept a turn from ending once more, after [`LOOP_BLOCKS`] times.
    Looped,
}

impl RunResult {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Succeeded | Self::Inconclusive | Self::Blocked)
    }
}

pub struct JudgedRun {
    /// Its `message` is what shows a failure, and empty for any other result.
    pub record: RecordedRun,
    /// `None` where a summary repeats a run that had a row of its own. Only its time can be new.
    pub result: Option<RunResult>,
}

/// What became of a run of which nothing else is known.
pub fn judge_run(mut run: RecordedRun) -> RunResult {
    keep_both_ends(&mut run.message);
    keep_both_ends(&mut run.output);
    RunJudge::default().judge(&mut run)
}

/// Takes in one transcript's rows, in their order.
#[derive(Default)]
pub(super) struct RunJudge {
    /// The runs of Stop hooks since the model last spoke, which their summary repeats.
    recent_stop_runs: Vec<RecordedRun>,
    /// How often each Stop hook has blocked since the last prompt or tool call.
    stop_blocks: HashMap<(String, Option<String>), usize>,
}

impl RunJudge {
    pub fn add_row(&mut self, kind: &RowKind, runs: Vec<RecordedRun>) -> Vec<JudgedRun> {
        let is_summary = *kind == RowKind::StopHooksRan;
        let mut judged = Vec::new();
        for mut record in runs {
            if is_summary {
                judged.push(self.judge_summary_entry(record));
                continue;
            }
            keep_both_ends(&mut record.message);
            keep_both_ends(&mut record.output);
            let result = Some(self.judge(&mut record));
            if event_kind(&record.event) == EventKind::Stop
                && self.recent_stop_runs.len() < MAX_STOP_RUNS
            {
                self.recent_stop_runs.push(record.clone());
            }
            judged.push(JudgedRun { record, result });
        }
        if is_summary || matches!(kind, RowKind::Reply(_) | RowKind::Prompt) {
            self.recent_stop_runs.clear();
        }
        if matches!(kind, RowKind::Prompt | RowKind::ToolResult) {
            self.stop_blocks.clear();
        }
        judged
    }

    fn judge(&mut self, run: &mut RecordedRun) -> RunResult {
        let result = match run.outcome {
            RunOutcome::Succeeded => match accident::hidden_failure(run) {
                Some(message) => {
                    run.message = message.to_owned();
                    RunResult::FailedQuietly
                }
                None if accident::has_complained(run) => RunResult::Inconclusive,
                None => RunResult::Succeeded,
            },
            RunOutcome::Blocked if accident::is_accidental_block(run) => {
                RunResult::BlockedByAccident
            }
            RunOutcome::Blocked if self.count_stop_block(run) >= LOOP_BLOCKS => RunResult::Looped,
            RunOutcome::Blocked => RunResult::Blocked,
            RunOutcome::Failed => RunResult::Failed,
            RunOutcome::BadOutput => RunResult::BadOutput,
            RunOutcome::TimedOut => RunResult::TimedOut,
        };
        run.output = String::new();
        if !result.is_failure() {
            run.message = String::new();
        }
        result
    }

    /// How many times in a row this hook has now kept the turn from ending.
    fn count_stop_block(&mut self, run: &RecordedRun) -> usize {
        if event_kind(&run.event) != EventKind::Stop || self.stop_blocks.len() >= MAX_STOP_RUNS {
            return 0;
        }
        let hook = (run.name.clone(), run.plugin.clone());
        let count = self.stop_blocks.entry(hook).or_default();
        *count += 1;
        *count
    }

    fn judge_summary_entry(&mut self, mut record: RecordedRun) -> JudgedRun {
        let result = match self.take_earlier(&record) {
            Some(earlier) => {
                if earlier.milliseconds.is_some() {
                    record.milliseconds = None;
                }
                None
            }
            // A background hook is listed as soon as it has been started.
            None if record.milliseconds.is_none() => Some(RunResult::Inconclusive),
            None => Some(RunResult::Succeeded),
        };
        JudgedRun { record, result }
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

fn keep_both_ends(text: &mut String) {
    if text.len() > MAX_MESSAGE_BYTES {
        let head = text.floor_char_boundary(MAX_MESSAGE_BYTES / 2);
        let tail = text.floor_char_boundary(text.len() - MAX_MESSAGE_BYTES / 2);
        *text = format!("{}\n{}", &text[..head], &text[tail..]);
    }
}
