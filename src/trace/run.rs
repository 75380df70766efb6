//! A run with its hook: the record, read as the host reads that hook's entry.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use hookwright_core::hosts::host;
use hookwright_core::hosts::runtime::{HookExit, SESSION_ID, Verdict};
use hookwright_core::repair::KnownHook;
use hookwright_protocol::{Event, EventKind, HostName};
use hookwright_run::runtime::real_path;
use jiff::{SignedDuration, Timestamp};

use super::record::{RunRecord, next_record_due};
use crate::transcript::RunResult;

/// A host's clock starts before the launcher does, so a hook that it ends has run for a little less than its limit.
const START_DELAY: Duration = Duration::from_millis(300);
/// A run whose next record is later than this has been killed.
const RECORD_DELAY: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunState {
    Running,
    Ended,
    /// Its host ended it, at its time limit or before.
    CutOff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunSource {
    Launcher,
    /// The launcher, started by `fire` or `test` and not by a host.
    Fire,
    Transcript,
}

#[derive(Debug, Clone)]
pub struct HookRun {
    /// Empty for a run from a transcript.
    pub id: String,
    pub hook: Rc<KnownHook>,
    pub host: HostName,
    pub source: RunSource,
    pub event: String,
    pub tool: Option<String>,
    pub call: Option<String>,
    pub session: Option<String>,
    pub project: Option<PathBuf>,
    /// The key of the launcher's options, unless the command was started as it is.
    pub form: Option<String>,
    pub start: Timestamp,
    pub duration: Duration,
    pub state: RunState,
    pub exit: Option<i32>,
    pub verdict: Verdict,
    pub result: RunResult,
    pub ends_turn: bool,
    pub held_open: bool,
}

impl HookRun {
    pub fn end(&self) -> Timestamp {
        self.start
            .saturating_add(self.duration)
            .unwrap_or(self.start)
    }

    pub fn kind(&self) -> EventKind {
        self.known_event()
            .map_or(EventKind::Other, |event| event.kind)
    }

    pub fn is_refusal(&self) -> bool {
        self.verdict == Verdict::Block || self.ends_turn
    }

    /// The words for its verdict, which are in this output of it.
    pub fn reason(&self, stdout: &str, stderr: &str) -> Option<String> {
        let exit = HookExit::Exited {
            code: self.exit,
            stdout: stdout.as_bytes(),
            stderr: stderr.as_bytes(),
            is_held_open: self.held_open,
        };
        let runtime = host(self.host).runtime();
        runtime
            .interpret(self.known_event()?, &self.hook.limits(), &exit)
            .reason
    }

    fn known_event(&self) -> Option<&'static Event> {
        self.host.spec().event(&self.event)
    }

    /// The launcher does not know the hook's time limit, nor whether it runs in the background or fails closed.
    fn apply_limits(&mut self, at_most: Duration) {
        let limits = self.hook.limits();
        let was_ended = self.state == RunState::CutOff || self.exit.is_none_or(|code| code > 128);
        let is_timed_out = self.state != RunState::Running
            && !limits.is_async
            && was_ended
            && at_most.saturating_add(START_DELAY) >= limits.time_limit;
        let Some(event) = self.known_event() else {
            return;
        };
        let read = |exit| host(self.host).runtime().interpret(event, &limits, &exit);
        if is_timed_out {
            self.verdict = read(HookExit::TimedOut(limits.time_limit)).verdict;
            (self.state, self.result) = (RunState::CutOff, RunResult::TimedOut);
            self.duration = self.duration.max(limits.time_limit);
        } else if limits.is_async {
            (self.verdict, self.ends_turn) = (Verdict::Pass, false);
        } else if limits.fails_closed && self.has_visible_failure() {
            self.verdict = self.verdict.max(read(HookExit::NotStarted("")).verdict);
        }
    }

    /// A host goes on waiting while a background child keeps the output open. `closed` counts from the run's start.
    fn add_wait_for_child(&mut self, closed: Option<Duration>) {
        let limits = self.hook.limits();
        let gives_up = limits
            .linger
            .map_or(limits.time_limit, |it| self.duration.saturating_add(it));
        let so_far = || Timestamp::now().duration_since(self.start).unsigned_abs();
        // Of an unknown hook, the limit is unknown too.
        if closed.is_some() || gives_up < Duration::MAX {
            self.duration = closed
                .unwrap_or_else(so_far)
                .min(gives_up)
                .max(self.duration);
        }
    }

    /// Whether its host saw it fail, as it does not where the launcher has answered for it.
    fn has_visible_failure(&self) -> bool {
        self.result == RunResult::BadOutput
            || (self.result == RunResult::Failed && self.exit != Some(0))
    }
}

/// Gives each record its hook, and sorts the runs by their start. Of hooks that fit equally well, the first is taken.
pub fn resolve_runs(records: Vec<RunRecord>, hooks: Vec<KnownHook>) -> Vec<HookRun> {
    let hooks: Vec<_> = hooks.into_iter().map(Rc::new).collect();
    let mut found = HashMap::default();
    let mut runs = Vec::new();
    for record in records {
        let Ok(host) = record.host.parse::<HostName>() else {
            continue;
        };
        let clues = (
            host,
            record.keys.clone(),
            [record.plugin_root.clone(), record.project.clone()],
            [record.event.clone(), record.tool.clone()],
        );
        let hook = found.entry(clues).or_insert_with(|| {
            find_hook(host, &record, &hooks).unwrap_or_else(|| Rc::new(unknown_hook(&record)))
        });
        runs.extend(new_run(host, record, hook.clone()));
    }
    runs.sort_by_key(|run| run.start);
    runs
}

fn find_hook(name: HostName, record: &RunRecord, hooks: &[Rc<KnownHook>]) -> Option<Rc<KnownHook>> {
    let is_inside = |recorded: &Option<PathBuf>, own: &Path| {
        recorded
            .as_ref()
            .is_none_or(|it| real_path(it).starts_with(real_path(own)))
    };
    let can_be = |hook: &&Rc<KnownHook>| {
        hook.host == record.host
            && hook.keys.iter().any(|key| record.keys.contains(key))
            && hook
                .plugin_root
                .as_ref()
                .is_none_or(|root| is_inside(&record.plugin_root, root))
            && hook
                .project
                .as_ref()
                .is_none_or(|project| is_inside(&record.project, project))
    };
    let differences = |hook: &&Rc<KnownHook>| {
        let event = name.spec().event(&hook.event);
        let is_other_event = record
            .event
            .as_ref()
            .is_some_and(|it| !it.eq_ignore_ascii_case(&hook.event));
        let is_other_owner = hook.plugin_root.is_some() != record.plugin_root.is_some();
        let is_other_tool = event
            .zip(record.tool.as_ref())
            .is_some_and(|(event, tool)| {
                !host(name).matcher_at(&hook.matcher, event).matches(tool)
            });
        (is_other_event, is_other_owner, is_other_tool)
    };
    hooks.iter().filter(can_be).min_by_key(differences).cloned()
}

fn unknown_hook(record: &RunRecord) -> KnownHook {
    let event = record.event.clone().unwrap_or_default();
    let hash: String = record.keys.concat().chars().take(8).collect();
    let place = record.plugin_root.as_ref().or(record.project.as_ref());
    KnownHook {
        id: format!("unknown:{event}:{hash}"),
        host: record.host.clone(),
        owner: "unknown".into(),
        command: place.map_or_else(String::new, |it| format!("a hook in {}", it.display())),
        event,
        ..KnownHook::default()
    }
}

fn new_run(host: HostName, record: RunRecord, hook: Rc<KnownHook>) -> Option<HookRun> {
    let start = Timestamp::from_microsecond(record.start).ok()?;
    let duration = Duration::from_micros(record.micros);
    let next_due = Duration::from_micros(next_record_due(record.micros));
    let is_overdue = start.checked_add(next_due).ok()? < Timestamp::now() - RECORD_DELAY;
    let (state, at_most) = match &record.end {
        Some(end) if end.exit.is_none() && end.result == RunResult::Inconclusive => {
            (RunState::CutOff, duration)
        }
        Some(_) => (RunState::Ended, duration),
        None if is_overdue => (RunState::CutOff, next_due),
        None => (RunState::Running, next_due),
    };
    let end = record.end.as_ref();
    let is_fired = record.session.as_deref() == Some(SESSION_ID);
    let mut run = HookRun {
        id: record.run,
        host,
        source: if is_fired {
            RunSource::Fire
        } else {
            RunSource::Launcher
        },
        event: record.event.unwrap_or_else(|| hook.event.clone()),
        hook,
        tool: record.tool,
        call: record.call.filter(|_| !is_fired),
        session: record.session,
        project: record.project,
        form: record.form,
        start,
        duration,
        state,
        exit: end.and_then(|end| end.exit),
        verdict: end.map(|end| end.verdict).unwrap_or_default(),
        result: end.map_or(RunResult::Inconclusive, |end| end.result),
        ends_turn: end.is_some_and(|end| end.ends_turn),
        held_open: end.is_some_and(|end| end.held_open),
    };
    run.apply_limits(at_most);
    if run.held_open {
        run.add_wait_for_child(record.closed_micros.map(Duration::from_micros));
    }
    Some(run)
}
