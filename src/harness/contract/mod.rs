//! The contract: what every hook owes its host, whatever its job. It is checked by running the hook on odd input,
//! and by reading its source.

mod basic;
mod clause;
mod inputs;
mod markers;
mod source;
mod style;

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use hookwright_core::hosts::Host;
use hookwright_core::model::Hook;
use hookwright_protocol::Os;

use self::inputs::InputKind;
use super::event_input::EventInput;
use super::runner::SuiteRunner;
use super::{EventOutcome, HookExecution, names};
use crate::config::test::ContractLevel;

pub use clause::Clause;

/// A hook that runs for longer than this is sent `SIGTERM` halfway.
const LONG_RUNNING: Duration = Duration::from_millis(500);
const MAX_SIGTERM_DELAY: Duration = Duration::from_secs(2);
const SIGTERM_GRACE: Duration = Duration::from_secs(1);

/// How one hook stands with the contract.
pub struct ContractResult {
    pub hook: Rc<Hook>,
    pub level: ContractLevel,
    /// At most one for each clause.
    pub violations: Vec<Violation>,
}

pub struct Violation {
    pub clause: Clause,
    pub message: String,
    /// The reason for which it does not count.
    pub waiver_reason: Option<String>,
}

/// One run of the hook under audit.
struct ContractRun<'a> {
    input_kind: InputKind,
    /// Completes "on ...".
    label: String,
    outcome: &'a EventOutcome,
    run: &'a HookExecution,
}

type ClauseViolations = Vec<(Clause, String)>;

impl ContractResult {
    pub fn passes(&self) -> bool {
        self.violations
            .iter()
            .all(|breach| breach.waiver_reason.is_some())
    }
}

/// `cases` are those that have run, by name: their output is held to the contract too.
pub(super) fn check_hooks(
    subject: &SuiteRunner<'_>,
    hooks: &[Rc<Hook>],
    level: ContractLevel,
    cases: &[(&str, &EventOutcome)],
) -> Result<Vec<ContractResult>> {
    if level == ContractLevel::Off {
        return Ok(Vec::new());
    }
    let mut found: Vec<ClauseViolations> = hooks
        .iter()
        .map(|hook| check_loads(subject, hook).into_iter().collect())
        .collect();
    let mut trials: Vec<Vec<_>> = hooks
        .iter()
        .map(|hook| runs_from_cases(hook, cases))
        .collect();

    let (mut probes, mut outcomes) = (Vec::new(), Vec::new());
    for (index, hook) in hooks
        .iter()
        .enumerate()
        .filter(|(index, _)| found[*index].is_empty())
    {
        let Some(host) = hookwright_core::hosts::host(hook.host) else {
            continue;
        };
        for (probe, label, occasion) in inputs::contract_inputs(host, hook, level, &trials[index]) {
            probes.push((index, probe, label));
            outcomes.push(prepare_single_hook(subject, host, hook, occasion));
        }
    }
    let is_marked: Vec<_> = probes
        .iter()
        .map(|(_, probe, _)| *probe == InputKind::WithMarkers)
        .collect();
    let search = markers::MarkerSearch::start(&subject.suite.root);
    let stores = subject.run_all(&mut outcomes, |at, scene| {
        is_marked[at].then(|| search.find(scene)).flatten()
    })?;
    for (((index, probe, label), outcome), store) in probes.into_iter().zip(&outcomes).zip(stores) {
        found[index].extend(store.map(|message| (Clause::StoresPayload, message)));
        trials[index].extend(outcome.runs.iter().map(|run| ContractRun {
            input_kind: probe,
            label: label.clone(),
            outcome,
            run,
        }));
    }

    let mut audits = Vec::new();
    for ((hook, trials), mut found) in hooks.iter().zip(&trials).zip(found) {
        found.extend(basic::check_basic_clauses(hook, trials, &subject.settings));
        if level == ContractLevel::Strict {
            found.extend(
                trials
                    .iter()
                    .flat_map(|trial| style::check_style(trial, &subject.settings)),
            );
            found.extend(source::check_source(subject, hook)?);
            found.extend(check_sigterm(subject, hook, trials)?);
        }
        audits.push(build_result(subject, hook, level, found));
    }
    Ok(audits)
}

fn check_loads(subject: &SuiteRunner<'_>, hook: &Hook) -> Option<(Clause, String)> {
    let unknown = || {
        names::resolve_event(&hook.event, &[hookwright_core::hosts::host(hook.host)?])
            .err()
            .map(|error| error.to_string())
    };
    let why = subject
        .suite
        .why_not_loaded(hook)
        .map(|why| format!("{why}; `hookwright check` says more."))
        .or_else(unknown)?;
    Some((Clause::Runs, format!("It never runs: {why}")))
}

fn runs_from_cases<'a>(
    hook: &Rc<Hook>,
    cases: &[(&str, &'a EventOutcome)],
) -> Vec<ContractRun<'a>> {
    let trial = |(name, outcome): &(&str, &'a EventOutcome)| {
        let (_, run) = outcome.runs().find(|(own, _)| Rc::ptr_eq(own, hook))?;
        Some(ContractRun {
            input_kind: InputKind::Case,
            label: format!("the case {name}"),
            outcome,
            run,
        })
    };
    cases.iter().filter_map(trial).collect()
}

fn prepare_single_hook(
    subject: &SuiteRunner<'_>,
    host: &'static dyn Host,
    hook: &Rc<Hook>,
    occasion: EventInput,
) -> EventOutcome {
    EventOutcome {
        hooks: vec![hook.clone()],
        ..subject.prepare(host, occasion)
    }
}

/// Repeats the hook's longest run, and interrupts it. Windows has no such signal.
fn check_sigterm(
    subject: &SuiteRunner<'_>,
    hook: &Rc<Hook>,
    trials: &[ContractRun<'_>],
) -> Result<ClauseViolations> {
    let longest = trials.iter().max_by_key(|trial| trial.run.elapsed());
    let Some(trial) =
        longest.filter(|trial| trial.run.elapsed() > LONG_RUNNING && Os::CURRENT != Os::Windows)
    else {
        return Ok(Vec::new());
    };
    let patience = Some((trial.run.elapsed() / 3).min(MAX_SIGTERM_DELAY));
    let occasion = EventInput {
        timeout: patience,
        grace_period: Some(SIGTERM_GRACE),
        ..trial.outcome.input.clone()
    };
    let mut again = [prepare_single_hook(
        subject,
        trial.outcome.host,
        hook,
        occasion,
    )];
    subject.run_all(&mut again, |_, _| ())?;
    let outlasts = again[0].runs.iter().filter(|run| run.outlasted_sigterm());
    Ok(outlasts
        .map(|_| {
            (
                Clause::Sigterm,
                format!("It was still running {SIGTERM_GRACE:?} after SIGTERM."),
            )
        })
        .collect())
}

fn build_result(
    subject: &SuiteRunner<'_>,
    hook: &Rc<Hook>,
    level: ContractLevel,
    mut found: ClauseViolations,
) -> ContractResult {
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
    let breach = |(clause, message): (Clause, String)| Violation {
        clause,
        message,
        waiver_reason: subject
            .settings
            .waiver_reason(clause.id(), hook)
            .map(String::from),
    };
    ContractResult {
        hook: hook.clone(),
        level,
        violations: found.into_iter().map(breach).collect(),
    }
}
