//! The runs of one event, and how long the agent waited for them.

use std::time::Duration;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::run::HookRun;

/// Where a host gives no id, hooks belong to one event if each starts within this time of the others' end.
const MAX_GAP: SignedDuration = SignedDuration::from_secs(1);

/// The hooks that ran for one tool call, prompt or end of a turn.
pub struct TracedEvent {
    /// By their start. There is at least one.
    pub runs: Vec<HookRun>,
}

impl TracedEvent {
    pub fn first(&self) -> &HookRun {
        &self.runs[0]
    }

    pub fn end(&self) -> Timestamp {
        self.runs.iter().map(HookRun::end).max().unwrap_or_default()
    }

    /// Each run that kept the agent waiting, with its share of the wait. The shares add up to the whole. Side by side,
    /// the hook that ends last has the time for which it ran. In turn, each has its own.
    pub fn waits(&self) -> Vec<(&HookRun, Duration)> {
        let mut awaited: Vec<_> = self.runs.iter().filter(|run| !run.hook.is_async).collect();
        awaited.sort_by_key(|run| std::cmp::Reverse(run.end()));
        let mut counted_from = Timestamp::MAX;
        let mut waits = Vec::new();
        for run in awaited {
            if run.start < counted_from {
                let share = run.end().min(counted_from).duration_since(run.start);
                waits.push((run, share.unsigned_abs()));
                counted_from = run.start;
            }
        }
        waits
    }

    pub fn total_wait(&self) -> Duration {
        self.waits().iter().map(|(_, share)| *share).sum()
    }

    /// The run with the largest share of the wait.
    pub fn awaited(&self) -> Option<&HookRun> {
        let longest = self.waits().into_iter().max_by_key(|(_, share)| *share);
        longest.map(|(run, _)| run)
    }

    fn takes(&self, run: &HookRun) -> bool {
        let has_run = |earlier: &HookRun| earlier.hook.id == run.hook.id;
        let awaited = self.runs.iter().filter(|it| !it.hook.is_async);
        let end = awaited
            .map(HookRun::end)
            .max()
            .unwrap_or(self.first().start);
        !self.runs.iter().any(has_run)
            && (run.call.is_some() || run.start.duration_since(end) <= MAX_GAP)
    }
}

/// `runs` are sorted by their start, and so are the events.
pub fn group_into_events(runs: Vec<HookRun>) -> Vec<TracedEvent> {
    let mut events: Vec<TracedEvent> = Vec::new();
    let mut latest = HashMap::<_, usize>::default();
    for run in runs {
        // One host has two spellings of an event, and two names for a tool.
        let tool = run.tool.as_ref().map(|tool| {
            let aliases = run.host.spec().aliases_of(tool);
            aliases
                .first()
                .map_or(tool.to_lowercase(), |alias| alias.to_lowercase())
        });
        let key = (
            run.host,
            run.event.to_lowercase(),
            [run.session.clone(), run.call.clone(), tool],
        );
        match latest.get(&key) {
            Some(&index) if events[index].takes(&run) => events[index].runs.push(run),
            _ => {
                latest.insert(key, events.len());
                events.push(TracedEvent { runs: vec![run] });
            }
        }
    }
    events
}
