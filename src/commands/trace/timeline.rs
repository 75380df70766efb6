//! What `trace` shows: the recorded runs, and those of untraced hooks as far as transcripts have them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::Duration;

use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::model::Hook;
use hookwright_core::repair::{KnownHook, StateFile, TraceJournal};
use hookwright_protocol::{HostName, MatcherSubject};
use jiff::Timestamp;

use super::coverage::coverage;
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::recorded_runs::runs_in_transcripts;
use crate::commands::local_hooks::slow_starts::{Saving, measured_savings};
use crate::commands::local_hooks::traced_runs::{known_hooks, traced_runs};
use crate::trace::{
    HookRun, PayloadStore, RunSource, RunState, ToolCallWaits, TraceSwitch, TracedEvent,
    group_into_events, tool_call_waits,
};
use crate::transcript::{RecentSession, RunResult, TimedRun};

/// A host writes the rows of an event within this time of its last hook's end.
const ROW_DELAY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Filter {
    pub only_refusals: bool,
    /// How many of the latest events are shown.
    pub last: Option<usize>,
}

impl Filter {
    pub fn apply(self, mut events: Vec<TracedEvent>) -> Vec<TracedEvent> {
        if self.only_refusals {
            for event in &mut events {
                event.runs.retain(HookRun::is_refusal);
            }
            events.retain(|event| !event.runs.is_empty());
        }
        events.split_off(events.len().saturating_sub(self.last.unwrap_or(usize::MAX)))
    }
}

pub struct Timeline {
    /// `None` if tracing is off.
    pub switch: Option<TraceSwitch>,
    pub filter: Filter,
    /// Those that the filter lets through, the oldest first.
    pub events: Vec<TracedEvent>,
    /// How many there are in all.
    pub event_count: usize,
    /// Over all events, whatever the filter.
    pub waits: Option<ToolCallWaits>,
    /// The hooks whose runs are not recorded, and why.
    pub untraced: Vec<(Rc<Hook>, String)>,
    /// What a faster start would save the hooks that ran. Empty until it is measured.
    pub savings: Vec<Saving>,
    pub payloads: PayloadStore,
    pub notices: Vec<String>,
    /// Of the hooks that have a run, whatever the filter.
    hook_ids: BTreeSet<String>,
}

impl Timeline {
    pub fn read(local: &LocalContext, filter: Filter) -> Self {
        let mut traced = traced_runs(local, || known_hooks(local));
        if let Err(error) = TraceSwitch::read(&local.state) {
            traced.notices.push(format!("{error:#}."));
        }
        let switch = TraceSwitch::active(&local.state);
        let journal = StateFile::<TraceJournal>::read(&local.state).unwrap_or_default();
        let all_hosts = || HostName::ALL.map(|host| host.as_str().to_owned()).into();
        let hosts = switch
            .as_ref()
            .map_or_else(all_hosts, |it| it.hosts.clone());
        let mut untraced = coverage(local, &journal.content, &hosts).untraced;
        // After `trace off`, every hook is untraced, and those with no record are the ones that were.
        untraced.retain(|(hook, _)| {
            switch.is_some() || traced.runs.iter().all(|run| run.hook.id != hook.id)
        });
        let mut runs = traced.runs;
        if let Some(span) = recorded_span(&runs, switch.as_ref()) {
            let ids: Vec<_> = untraced.iter().map(|(hook, _)| hook.id.as_str()).collect();
            runs_in_transcripts(local, &ids, &mut |hook, run, session| {
                if span.contains(&run.time) {
                    runs.push(run_from_transcript(hook, run, session));
                }
            });
            runs.sort_by_key(|run| run.start);
        }
        if switch.is_none() {
            untraced.clear();
        }
        let hook_ids = runs.iter().map(|run| run.hook.id.clone()).collect();
        let events = group_into_events(runs);
        Self {
            switch,
            filter,
            event_count: events.len(),
            waits: tool_call_waits(&events),
            events: filter.apply(events),
            untraced,
            savings: Vec::new(),
            hook_ids,
            payloads: PayloadStore::new(&local.state),
            notices: traced.notices,
        }
    }

    /// Times the runners and shims that its hooks start through. A list of refusals has no use for that.
    pub fn with_savings(mut self, local: &LocalContext) -> Self {
        if !self.filter.only_refusals && !self.hook_ids.is_empty() {
            self.savings = measured_savings(local, &self.hook_ids);
        }
        self
    }
}

/// The time of which there can be records. `None` if tracing has never been on.
fn recorded_span(
    runs: &[HookRun],
    switch: Option<&TraceSwitch>,
) -> Option<RangeInclusive<Timestamp>> {
    let first = runs.first().map(|run| run.start);
    let start = first
        .into_iter()
        .chain(switch.map(TraceSwitch::since))
        .min()?;
    let end = match switch {
        Some(_) => Timestamp::MAX,
        None => runs
            .iter()
            .map(HookRun::end)
            .max()?
            .checked_add(ROW_DELAY)
            .ok()?,
    };
    Some(start..=end)
}

fn run_from_transcript(hook: &Hook, run: &TimedRun, session: &RecentSession) -> HookRun {
    let record = &run.record;
    let duration = Duration::from_millis(record.milliseconds.unwrap_or_default().into());
    let is_about_tool = hook
        .known_event()
        .is_some_and(|it| it.matcher_subject == MatcherSubject::Tool);
    let of_tool = |text: &String| (is_about_tool && !text.is_empty()).then(|| text.clone());
    let has_blocked = matches!(
        run.result,
        RunResult::Blocked | RunResult::BlockedByAccident | RunResult::Looped
    );
    HookRun {
        id: String::new(),
        hook: Rc::new(KnownHook::new(hook, None)),
        host: hook.host,
        source: RunSource::Transcript,
        event: hook.event.clone(),
        tool: of_tool(&record.subject),
        call: of_tool(&record.occasion_id),
        session: session
            .file
            .file_stem()
            .map(|it| it.to_string_lossy().into_owned()),
        project: session.start_dir.clone(),
        form: None,
        start: run.time.checked_sub(duration).unwrap_or(run.time),
        duration,
        state: if run.result == RunResult::TimedOut {
            RunState::CutOff
        } else {
            RunState::Ended
        },
        exit: record.exit_code,
        verdict: if has_blocked {
            Verdict::Block
        } else {
            Verdict::Pass
        },
        result: run.result,
        ends_turn: false,
        held_open: false,
    }
}
