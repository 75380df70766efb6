//! The contract: what every hook owes its host, whatever its job. It is checked by running the hook on odd input,
//! and by reading its source.

mod clause;
mod input;
mod probe;
mod source;
mod stored;
mod style;

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
pub use clause::Clause;
use hookwright_run::machine::Os;
use probe::Probe;

use super::occasion::Occasion;
use super::subject::Subject;
use super::{Outcome, Run, names};
use crate::config::test::Level;
use crate::hook::Hook;
use crate::host::Host;

/// A hook that runs for longer than this is sent `SIGTERM` halfway.
const LONG_RUNNING: Duration = Duration::from_millis(500);
const LATEST_SIGNAL: Duration = Duration::from_secs(2);
const PROMPTLY: Duration = Duration::from_secs(1);

/// How one hook stands with the contract.
pub struct Audit {
    pub hook: Rc<Hook>,
    pub level: Level,
    /// At most one for each clause.
    pub breaches: Vec<Breach>,
}

pub struct Breach {
    pub clause: Clause,
    pub message: String,
    /// The reason for which it does not count.
    pub waiver: Option<String>,
}

/// One run of the hook under audit.
struct Trial<'a> {
    probe: Probe,
    /// Completes "on ...".
    label: String,
    outcome: &'a Outcome,
    run: &'a Run,
}

type Found = Vec<(Clause, String)>;

impl Audit {
    pub fn passes(&self) -> bool {
        self.breaches.iter().all(|breach| breach.waiver.is_some())
    }
}

/// `cases` are those that have run, by name: their output is held to the contract too.
pub(super) fn apply(
    subject: &Subject<'_>,
    hooks: &[Rc<Hook>],
    level: Level,
    cases: &[(&str, &Outcome)],
) -> Result<Vec<Audit>> {
    if level == Level::Off {
        return Ok(Vec::new());
    }
    let mut found: Vec<Found> = hooks
        .iter()
        .map(|hook| unloadable(subject, hook).into_iter().collect())
        .collect();
    let mut trials: Vec<Vec<_>> = hooks.iter().map(|hook| case_trials(hook, cases)).collect();

    let (mut probes, mut outcomes) = (Vec::new(), Vec::new());
    for (index, hook) in hooks
        .iter()
        .enumerate()
        .filter(|(index, _)| found[*index].is_empty())
    {
        let Some(host) = crate::host::host(hook.host) else {
            continue;
        };
        for (probe, label, occasion) in probe::all(host, hook, level, &trials[index]) {
            probes.push((index, probe, label));
            outcomes.push(alone(subject, host, hook, occasion));
        }
    }
    let is_marked: Vec<_> = probes
        .iter()
        .map(|(_, probe, _)| *probe == Probe::Marked)
        .collect();
    let search = stored::Search::start(&subject.suite.root);
    let stores = subject.play(&mut outcomes, |at, scene| {
        is_marked[at].then(|| search.find(scene)).flatten()
    })?;
    for (((index, probe, label), outcome), store) in probes.into_iter().zip(&outcomes).zip(stores) {
        found[index].extend(store.map(|message| (Clause::StoresPayload, message)));
        trials[index].extend(outcome.runs.iter().map(|run| Trial {
            probe,
            label: label.clone(),
            outcome,
            run,
        }));
    }

    let mut audits = Vec::new();
    for ((hook, trials), mut found) in hooks.iter().zip(&trials).zip(found) {
        found.extend(input::breaches(hook, trials, &subject.settings));
        if level == Level::Strict {
            found.extend(
                trials
                    .iter()
                    .flat_map(|trial| style::breaches(trial, &subject.settings)),
            );
            found.extend(source::breaches(subject, hook)?);
            found.extend(outlasts_sigterm(subject, hook, trials)?);
        }
        audits.push(audit(subject, hook, level, found));
    }
    Ok(audits)
}

fn unloadable(subject: &Subject<'_>, hook: &Hook) -> Option<(Clause, String)> {
    let unknown = || {
        names::event(&hook.event, &[crate::host::host(hook.host)?])
            .err()
            .map(|error| error.to_string())
    };
    let why = subject
        .suite
        .unloaded(hook)
        .map(|why| format!("{why}; `hookwright check` says more."))
        .or_else(unknown)?;
    Some((Clause::Runs, format!("It never runs: {why}")))
}

fn case_trials<'a>(hook: &Rc<Hook>, cases: &[(&str, &'a Outcome)]) -> Vec<Trial<'a>> {
    let trial = |(name, outcome): &(&str, &'a Outcome)| {
        let (_, run) = outcome.runs().find(|(own, _)| Rc::ptr_eq(own, hook))?;
        Some(Trial {
            probe: Probe::Case,
            label: format!("the case {name}"),
            outcome,
            run,
        })
    };
    cases.iter().filter_map(trial).collect()
}

fn alone(
    subject: &Subject<'_>,
    host: &'static dyn Host,
    hook: &Rc<Hook>,
    occasion: Occasion,
) -> Outcome {
    Outcome {
        hooks: vec![hook.clone()],
        ..subject.set(host, occasion)
    }
}

/// Repeats the hook's longest run, and interrupts it. Windows has no such signal.
fn outlasts_sigterm(subject: &Subject<'_>, hook: &Rc<Hook>, trials: &[Trial<'_>]) -> Result<Found> {
    let longest = trials.iter().max_by_key(|trial| trial.run.elapsed());
    let Some(trial) =
        longest.filter(|trial| trial.run.elapsed() > LONG_RUNNING && Os::CURRENT != Os::Windows)
    else {
        return Ok(Vec::new());
    };
    let patience = Some((trial.run.elapsed() / 3).min(LATEST_SIGNAL));
    let occasion = Occasion {
        patience,
        grace: Some(PROMPTLY),
        ..trial.outcome.occasion.clone()
    };
    let mut again = [alone(subject, trial.outcome.host, hook, occasion)];
    subject.play(&mut again, |_, _| ())?;
    let outlasts = again[0].runs.iter().filter(|run| run.outlasted_sigterm());
    Ok(outlasts
        .map(|_| {
            (
                Clause::Sigterm,
                format!("It was still running {PROMPTLY:?} after SIGTERM."),
            )
        })
        .collect())
}

fn audit(subject: &Subject<'_>, hook: &Rc<Hook>, level: Level, mut found: Found) -> Audit {
    // A crash or a block on empty input is also not quiet, and one fault is to be reported once.
    if found
        .iter()
        .any(|(clause, _)| matches!(clause, Clause::EmptyInput | Clause::Runs))
    {
        found.retain(|(clause, _)| *clause != Clause::QuietOnEmpty);
    }
    found.retain(|(clause, _)| clause.level() <= level);
    found.sort_by_key(|(clause, _)| *clause);
    found.dedup_by_key(|(clause, _)| *clause);
    let breach = |(clause, message): (Clause, String)| Breach {
        clause,
        message,
        waiver: subject.settings.waiver(clause.id(), hook).map(String::from),
    };
    Audit {
        hook: hook.clone(),
        level,
        breaches: found.into_iter().map(breach).collect(),
    }
}
