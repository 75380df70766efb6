//! The contract: what every hook owes its host, whatever its job. It is checked by running the hook on odd input,
//! and by reading its source.

mod basic;
mod inputs;
mod markers;
mod result;
mod run;
mod source;
mod style;

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use hookwright_core::hosts::Host;
use hookwright_core::model::{Finding, Hook, Severity};
use hookwright_protocol::Os;

use self::result::ClauseViolations;
use self::run::{ContractRun, InputKind};
use super::clause::Clause;
use super::event_input::EventInput;
use super::findings::{findings_for_run, slow_finding};
use super::names;
use super::outcome::EventOutcome;
use super::runner::SuiteRunner;
use crate::config::ContractLevel;

pub use result::{ContractResult, Violation};

/// A hook that runs for longer than this is run again, and sent `SIGTERM` after a third of that time.
const LONG_RUNNING: Duration = Duration::from_millis(500);
const MAX_SIGTERM_DELAY: Duration = Duration::from_secs(2);
const SIGTERM_GRACE: Duration = Duration::from_secs(1);

/// Checks each hook against the contract. `cases` are the cases that have run, by name: their output counts too.
pub(super) fn check_hooks(
    runner: &SuiteRunner<'_>,
    hooks: &[Rc<Hook>],
    level: ContractLevel,
    cases: &[(&str, &EventOutcome)],
) -> Result<Vec<ContractResult>> {
    if level == ContractLevel::Off {
        return Ok(Vec::new());
    }
    let mut violations: Vec<ClauseViolations> = hooks
        .iter()
        .map(|hook| check_loads(runner, hook).into_iter().collect())
        .collect();
    let mut runs: Vec<Vec<_>> = hooks
        .iter()
        .map(|hook| runs_from_cases(hook, cases))
        .collect();

    let mut planned = Vec::new();
    let mut outcomes = Vec::new();
    for (index, hook) in hooks.iter().enumerate() {
        if !violations[index].is_empty() {
            continue;
        }
        let host = hookwright_core::hosts::host(hook.host);
        for (kind, label, input) in inputs::contract_inputs(host, hook, level, &runs[index]) {
            planned.push((index, kind, label));
            outcomes.push(prepare_single_hook(runner, host, hook, input));
        }
    }
    let is_marked: Vec<_> = planned
        .iter()
        .map(|(_, kind, _)| *kind == InputKind::WithMarkers)
        .collect();
    let search = markers::MarkerSearch::start(&runner.suite.root);
    let marker_messages = runner.run_all(&mut outcomes, |index, dirs| {
        if is_marked[index] {
            search.find(dirs)
        } else {
            None
        }
    })?;
    for (((index, kind, label), outcome), marker_message) in
        planned.into_iter().zip(&outcomes).zip(marker_messages)
    {
        violations[index].extend(marker_message.map(|message| (Clause::StoresPayload, message)));
        runs[index].extend(outcome.runs.iter().map(|execution| ContractRun {
            input_kind: kind,
            label: label.clone(),
            outcome,
            execution,
        }));
    }

    let mut results = Vec::new();
    for ((hook, runs), mut violations) in hooks.iter().zip(&runs).zip(violations) {
        violations.extend(basic::check_basic_clauses(hook, runs, &runner.settings));
        if level == ContractLevel::Strict {
            violations.extend(
                runs.iter()
                    .flat_map(|run| style::check_style(run, &runner.settings)),
            );
            violations.extend(source::check_source(runner, hook));
            violations.extend(check_sigterm(runner, hook, runs)?);
        }
        results.push(ContractResult {
            findings: warnings(runner, hook, runs),
            ..build_result(runner, hook, level, violations)
        });
    }
    Ok(results)
}

fn check_loads(runner: &SuiteRunner<'_>, hook: &Hook) -> Option<(Clause, String)> {
    let unknown = || {
        names::resolve_event(&hook.event, &[hookwright_core::hosts::host(hook.host)])
            .err()
            .map(|error| error.to_string())
    };
    let reason = runner
        .suite
        .why_not_loaded(hook)
        .map(|reason| format!("{reason}; `hookwright check` says more."))
        .or_else(unknown)?;
    Some((Clause::Runs, format!("It never runs: {reason}")))
}

fn runs_from_cases<'a>(
    hook: &Rc<Hook>,
    cases: &[(&str, &'a EventOutcome)],
) -> Vec<ContractRun<'a>> {
    let run_in_case = |(name, outcome): &(&str, &'a EventOutcome)| {
        let (_, execution) = outcome.runs().find(|(own, _)| Rc::ptr_eq(own, hook))?;
        Some(ContractRun {
            input_kind: InputKind::Case,
            label: format!("the case {name}"),
            outcome,
            execution,
        })
    };
    cases.iter().filter_map(run_in_case).collect()
}

fn prepare_single_hook(
    runner: &SuiteRunner<'_>,
    host: &'static dyn Host,
    hook: &Rc<Hook>,
    input: EventInput,
) -> EventOutcome {
    let mut outcome = runner.prepare(host, input);
    outcome.hooks = vec![hook.clone()];
    outcome
}

/// What the run on an ordinary payload shows that breaks no clause, and is not waived.
fn warnings(runner: &SuiteRunner<'_>, hook: &Rc<Hook>, runs: &[ContractRun<'_>]) -> Vec<Finding> {
    let is_waived = |finding: &Finding| {
        Clause::of_finding(finding)
            .is_some_and(|clause| runner.settings.waiver_reason(clause.id(), hook).is_some())
    };
    let mut findings = Vec::new();
    if let Some(run) = runs
        .iter()
        .find(|run| run.input_kind == InputKind::Ordinary)
    {
        findings = findings_for_run(run.outcome.host, hook, run.execution);
    }
    findings.retain(|finding| finding.severity == Severity::Warning && !is_waived(finding));
    findings.extend(check_speed(hook, runs));
    findings
}

/// Goes by the quickest run on a harmless payload, since runs that share the machine slow each other down.
fn check_speed(hook: &Rc<Hook>, runs: &[ContractRun<'_>]) -> Option<Finding> {
    let run = runs
        .iter()
        .filter(|run| matches!(run.input_kind, InputKind::Ordinary | InputKind::NonAscii))
        .min_by_key(|run| run.execution.elapsed())?;
    slow_finding(hook, run.execution, &run.outcome.dirs.environment)
}

/// Repeats the hook's longest run, and interrupts it. Windows has no such signal.
fn check_sigterm(
    runner: &SuiteRunner<'_>,
    hook: &Rc<Hook>,
    runs: &[ContractRun<'_>],
) -> Result<ClauseViolations> {
    let Some(run) = runs.iter().max_by_key(|run| run.execution.elapsed()) else {
        return Ok(Vec::new());
    };
    if run.execution.elapsed() <= LONG_RUNNING || Os::CURRENT == Os::Windows {
        return Ok(Vec::new());
    }
    let timeout = Some((run.execution.elapsed() / 3).min(MAX_SIGTERM_DELAY));
    let input = EventInput {
        timeout,
        grace_period: Some(SIGTERM_GRACE),
        ..run.outcome.input.clone()
    };
    let mut again = [prepare_single_hook(runner, run.outcome.host, hook, input)];
    runner.run_all(&mut again, |_, _| ())?;
    if !again[0]
        .runs
        .iter()
        .any(|execution| execution.outlasted_sigterm())
    {
        return Ok(Vec::new());
    }
    let message = format!("It was still running {SIGTERM_GRACE:?} after SIGTERM.");
    Ok(vec![(Clause::Sigterm, message)])
}

fn build_result(
    runner: &SuiteRunner<'_>,
    hook: &Rc<Hook>,
    level: ContractLevel,
    mut violations: ClauseViolations,
) -> ContractResult {
    // A crash or a block on empty input is also not quiet, and one fault is to be reported once.
    if violations
        .iter()
        .any(|(clause, _)| matches!(clause, Clause::EmptyInput | Clause::Runs))
    {
        violations.retain(|(clause, _)| *clause != Clause::QuietOnEmpty);
    }
    if violations.iter().any(|(clause, _)| *clause == Clause::Runs) {
        violations.retain(|(clause, _)| *clause != Clause::ExitCodes);
    }
    violations.retain(|(clause, _)| clause.level() <= level);
    violations.sort_by_key(|(clause, _)| *clause);
    violations.dedup_by_key(|(clause, _)| *clause);
    let violation = |(clause, message): (Clause, String)| Violation {
        clause,
        message,
        waiver_reason: runner
            .settings
            .waiver_reason(clause.id(), hook)
            .map(String::from),
    };
    ContractResult {
        hook: hook.clone(),
        level,
        violations: violations.into_iter().map(violation).collect(),
        findings: Vec::new(),
    }
}
