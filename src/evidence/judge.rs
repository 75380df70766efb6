//! Weighs a hook's recorded failures against its changes, and against the sound runs that followed them.

use std::rc::Rc;

use hookwright_core::hosts::transcript::TranscriptFormat;
use hookwright_core::model::{Hook, LoadState, SourceKind};
use hookwright_run::state::FailureRecord;
use jiff::Timestamp;

use super::attribution::{Sighting, attribute};
use super::changes::Changes;
use super::launcher;
use super::record::{Doubt, Failure, HookRecord, Recovery, Source};
use super::scope::{SessionPlace, project_of};
use super::subject::HostHooks;
use super::traced;
use crate::trace::HookRun;
use crate::transcript::{RecentSession, RunResult};

/// One sound run for the same tool ends a failure. It takes this many that prove less, such as those for other tools.
const WEAK_RUNS_TO_RECOVER: usize = 5;

/// The judgement on each of a host's hooks that has any record. `format` is the host's, if it records runs of hooks.
pub fn judge_hooks<'a>(
    hooks: &'a HostHooks<'a>,
    format: Option<&dyn TranscriptFormat>,
    sessions: &[RecentSession],
    launcher_failures: &[FailureRecord],
    traced_runs: &[HookRun],
) -> Vec<(&'a Rc<Hook>, HookRecord)> {
    let mut sightings = format
        .map(|format| attribute(hooks, format, sessions))
        .unwrap_or_default();
    let is_here = |session| {
        format.is_some_and(|format| {
            SessionPlace {
                hooks,
                format,
                session,
            }
            .is_this_project()
        })
    };
    let sessions: Vec<_> = sessions
        .iter()
        .map(|session| (session, is_here(session)))
        .collect();
    let mut records = Vec::new();
    for hook in &hooks.inventory.hooks {
        if hook.load_state != LoadState::Loaded || hook.is_switched_off() {
            continue;
        }
        let sightings = sightings.remove(&Rc::as_ptr(hook)).unwrap_or_default();
        let launcher_record = launcher::latest_record(hook, launcher_failures);
        let changes = Changes::of(hooks, hook);
        let judge = Judge {
            traced: traced::current_runs(hooks, hook, changes.code, traced_runs),
            hooks,
            hook,
            format,
            sessions: &sessions,
            changes,
            answered_until: launcher::answered_until(hook, launcher_record),
        };
        records.push((hook, judge.judge(&sightings, launcher_record)));
    }
    records
}

struct Judge<'a> {
    hooks: &'a HostHooks<'a>,
    hook: &'a Rc<Hook>,
    format: Option<&'a dyn TranscriptFormat>,
    /// Each with whether it is of this project.
    sessions: &'a [(&'a RecentSession, bool)],
    changes: Changes<'a>,
    answered_until: Option<Timestamp>,
    /// The runs that `trace` has recorded since it last changed.
    traced: Vec<&'a HookRun>,
}

/// What a recorded failure counts for today.
enum Weight {
    Stands(Failure),
    Over(Recovery),
}

/// What a later run must be compared with.
struct FailedRun<'a> {
    time: Timestamp,
    result: RunResult,
    subject: &'a str,
    occasion_id: &'a str,
    /// `None` if it was in this project, or if that is not known.
    other_session: Option<&'a RecentSession>,
}

impl Judge<'_> {
    fn judge(&self, all: &[Sighting], launcher_record: Option<&FailureRecord>) -> HookRecord {
        let (current, outdated): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| self.changes.is_current(it));
        let mut record = HookRecord {
            has_sound_run: current.iter().any(|it| it.is_certain && self.is_sound(it))
                || self.sound_traced_runs().next().is_some(),
            changed: self.changes.code,
            ..HookRecord::default()
        };
        if outdated.iter().any(|it| self.is_failure(it)) {
            record.recovery = Some(Recovery::Repaired);
        }
        // A hook can fail in one project and work in the others, so this project's own records come first.
        let mut here = current.clone();
        here.retain(|sighting| sighting.is_in_this_project);
        let weights = [
            launcher_record.and_then(|it| self.weigh_launcher_failure(it, &current)),
            self.weigh_latest_failure(&here),
            self.weigh_latest_failure(&current),
            self.weigh_traced_failure(&current),
        ];
        for weight in weights.into_iter().flatten() {
            match weight {
                Weight::Over(recovery) => record.recovery = Some(recovery),
                Weight::Stands(failure) if record.failure.is_none() => {
                    record.failure = Some(failure)
                }
                Weight::Stands(failure) if !record.is_failing() && failure.doubt.is_none() => {
                    record.failure = Some(failure);
                }
                Weight::Stands(_) => {}
            }
        }
        record
    }

    fn weigh_latest_failure(&self, runs: &[&Sighting]) -> Option<Weight> {
        let failures = || runs.iter().filter(|sighting| self.is_failure(sighting));
        let latest = failures().max_by_key(|it| (it.run.time, it.is_certain))?;
        let (run, record) = (latest.run, &latest.run.record);
        if self.changes.has_arrived_since(&record.message, run.time) {
            return Some(Weight::Over(Recovery::Repaired));
        }
        let failed = FailedRun {
            time: run.time,
            result: run.result,
            subject: &record.subject,
            occasion_id: &record.occasion_id,
            other_session: (!latest.is_in_this_project).then_some(latest.session),
        };
        if self.has_recovered(&failed, runs) {
            return Some(Weight::Over(Recovery::RanSoundly));
        }
        let sound = || runs.iter().filter(|it| it.is_certain && self.is_sound(it));
        let last_sound = sound().map(|it| it.run.time).max();
        let doubt = if !latest.is_certain {
            Some(Doubt::SharedName)
        } else if !latest.is_in_this_project && sound().any(|it| it.is_in_this_project) {
            Some(Doubt::SoundHere)
        } else {
            None
        };
        let in_a_row = failures().filter(|it| Some(it.run.time) >= last_sound);
        Some(Weight::Stands(Failure {
            source: Source::Host,
            result: run.result,
            message: record.message.clone(),
            exit_code: record.exit_code,
            time: run.time,
            count: in_a_row.count().max(1),
            other_project: failed.other_session.and_then(|it| it.start_dir.clone()),
            doubt,
        }))
    }

    fn weigh_launcher_failure(&self, record: &FailureRecord, runs: &[&Sighting]) -> Option<Weight> {
        let mut failure = launcher::as_failure(record);
        // The launcher does not record the project, and another may have a hook with the same command.
        if let Some(project) = project_of(self.hook, self.hooks.inventory)
            && !record.reason.contains(&*project.to_string_lossy())
        {
            return None;
        }
        if !self.changes.is_unchanged_since(failure.time)
            || self
                .changes
                .has_arrived_since(&failure.message, failure.time)
        {
            return Some(Weight::Over(Recovery::Repaired));
        }
        if launcher::is_dropped_when_over(record) {
            return Some(Weight::Stands(failure));
        }
        let failed = FailedRun {
            time: failure.time,
            result: failure.result,
            subject: "",
            occasion_id: "",
            other_session: None,
        };
        if self.has_recovered(&failed, runs) {
            return Some(Weight::Over(Recovery::RanSoundly));
        }
        if self.format.is_none() && !self.is_being_traced() {
            failure.doubt = Some(Doubt::LaterRunsUnknown);
        }
        Some(Weight::Stands(failure))
    }

    /// It comes last, since the host's own record of a failure also has the hook's message.
    fn weigh_traced_failure(&self, runs: &[&Sighting]) -> Option<Weight> {
        let failures = || self.traced.iter().filter(|run| run.result.is_failure());
        let latest = failures().next_back()?;
        let failed = FailedRun {
            time: latest.end(),
            result: latest.result,
            subject: latest.tool.as_deref().unwrap_or_default(),
            occasion_id: latest.call.as_deref().unwrap_or_default(),
            other_session: None,
        };
        if self.has_recovered(&failed, runs) {
            return Some(Weight::Over(Recovery::RanSoundly));
        }
        let last_sound = self.sound_traced_runs().map(|run| run.start).max();
        let in_a_row = failures().filter(|run| Some(run.start) >= last_sound);
        Some(Weight::Stands(Failure {
            source: Source::Trace,
            result: latest.result,
            message: String::new(),
            exit_code: latest.exit,
            time: latest.end(),
            count: in_a_row.count().max(1),
            other_project: None,
            doubt: (!self.is_being_traced()).then_some(Doubt::LaterRunsUnknown),
        }))
    }

    fn is_being_traced(&self) -> bool {
        self.hooks.is_traced && (self.hook.tracer().is_some() || !self.traced.is_empty())
    }

    fn sound_traced_runs(&self) -> impl Iterator<Item = &HookRun> {
        let runs = self.traced.iter().copied();
        runs.filter(|run| matches!(run.result, RunResult::Succeeded | RunResult::Blocked))
    }

    fn is_failure(&self, sighting: &Sighting) -> bool {
        let result = sighting.run.result;
        // The stop guard counts its own blocks.
        result.is_failure() && !(result == RunResult::Looped && self.hook.built_in().is_some())
    }

    fn is_sound(&self, sighting: &Sighting) -> bool {
        match sighting.run.result {
            RunResult::Succeeded => Some(sighting.run.time) > self.answered_until,
            // With a failure on record, the launcher may have blocked in the hook's place.
            RunResult::Blocked => self.answered_until != Some(Timestamp::MAX),
            _ => false,
        }
    }

    fn has_recovered(&self, failed: &FailedRun, runs: &[&Sighting]) -> bool {
        let by_host = runs.iter().filter(|it| self.is_sound(it)).map(|sighting| {
            let (run, record) = (sighting.run, &sighting.run.record);
            (run.time, run.result, &*record.subject, &*record.occasion_id)
        });
        let traced = self.sound_traced_runs().map(|run| {
            let [subject, occasion_id] =
                [&run.tool, &run.call].map(|it| it.as_deref().unwrap_or_default());
            (run.start, run.result, subject, occasion_id)
        });
        let mut weak_runs = 0;
        for (time, result, subject, occasion_id) in by_host.chain(traced) {
            let is_later =
                time > failed.time && (occasion_id.is_empty() || occasion_id != failed.occasion_id);
            // Every loop starts with a few blocks that are not one yet.
            let may_loop_again = failed.result == RunResult::Looped && result == RunResult::Blocked;
            if !is_later || may_loop_again {
                continue;
            }
            if failed.subject.is_empty() || failed.subject == subject {
                return true;
            }
            weak_runs += 1;
        }
        weak_runs >= WEAK_RUNS_TO_RECOVER || self.has_run_silently(failed)
    }

    /// A silent success leaves no record. But where the hook's moment came again after its latest failure, and went
    /// through, the hook has run and not failed.
    fn has_run_silently(&self, failed: &FailedRun) -> bool {
        let hook = self.hook;
        let kind = self
            .format
            .and_then(|format| format.occasion_of(&hook.event));
        let (Some(kind), Some(event)) = (kind, hook.known_event()) else {
            return false;
        };
        let source = hook.file.hook_source.kind;
        let runs_each_time =
            hook.condition().is_none() && (source.is_settings() || source == SourceKind::Plugin);
        if !runs_each_time {
            return false;
        }
        let matcher = self.hooks.host.matcher_at(hook.matcher_text(), event);
        let since = self
            .answered_until
            .map_or(failed.time, |until| until.max(failed.time));
        let mut weak_runs = 0;
        for (session, is_here) in self.sessions {
            let is_where_it_failed = failed.other_session.is_some_and(|other| {
                std::ptr::eq(other, *session)
                    || (other.start_dir.is_some() && other.start_dir == session.start_dir)
            });
            if !is_here && !is_where_it_failed {
                continue;
            }
            let later = session
                .occasions
                .iter()
                .filter(|it| it.kind == kind && it.started > since);
            for occasion in later {
                if !matcher.matches(&occasion.subject) {
                    continue;
                }
                weak_runs += 1;
                // A background hook's failure is recorded late, or not at all if the session ends first.
                let is_alike = failed.subject.is_empty() || failed.subject == occasion.subject;
                if (is_alike && !hook.is_async()) || weak_runs >= WEAK_RUNS_TO_RECOVER {
                    return true;
                }
            }
        }
        false
    }
}
