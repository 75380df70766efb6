//! Runs the cases of one suite, and judges each by what it expects.

use std::rc::Rc;

use anyhow::Result;
use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::model::{Finding, Hook, Severity};
use hookwright_core::rules::FAILING_HOOK;
use hookwright_protocol::HostName;

use super::report::CaseResult;
use crate::config::hook_contains;
use crate::harness::case::{self, Case, Mismatch, Observed};
use crate::harness::clause::Clause;
use crate::harness::execution::HookExecution;
use crate::harness::outcome::EventOutcome;
use crate::harness::runner::SuiteRunner;

/// Builds the case's event and chooses its hooks, but runs nothing.
pub(super) fn prepare_case(
    runner: &SuiteRunner<'_>,
    case: &Case,
    default_host: Option<HostName>,
) -> Result<EventOutcome> {
    let suite = &runner.suite;
    let wanted = case.host()?.or(default_host);
    let (host, event) = case.event(|name| suite.resolve_event(name, wanted))?;
    let mut outcome = runner.prepare(host, case.event_input(host, event)?);
    let is_wanted = |hook: &Hook| {
        case.hook_filter()
            .is_none_or(|text| hook_contains(hook, text))
    };
    (outcome.hooks, outcome.skipped) =
        suite.select_hooks(host, &outcome.input, &outcome.dirs, is_wanted);
    Ok(outcome)
}

/// `outcomes` holds what [`prepare_case`] gave for each of `cases`.
pub(super) fn run_cases(
    runner: &SuiteRunner<'_>,
    cases: Vec<Case>,
    mut outcomes: Vec<EventOutcome>,
    update: bool,
) -> Result<Vec<CaseResult>> {
    let files = runner.run_all(&mut outcomes, |index, dirs| {
        cases[index].expect().read_files(dirs)
    })?;
    let mut results = Vec::new();
    for ((case, outcome), files) in cases.into_iter().zip(outcomes).zip(files) {
        let observed = Observed::from_outcome(&outcome, files);
        results.push(judge_case(runner, case, outcome, &observed, update)?);
    }
    Ok(results)
}

fn judge_case(
    runner: &SuiteRunner<'_>,
    mut case: Case,
    outcome: EventOutcome,
    observed: &Observed,
    update: bool,
) -> Result<CaseResult> {
    let is_waived = |finding: &Finding| {
        let clause = Clause::of_finding(finding);
        finding
            .hook
            .as_ref()
            .zip(clause)
            .is_some_and(|(hook, clause)| {
                runner.settings.waiver_reason(clause.id(), hook).is_some()
            })
    };
    let mut findings = outcome.findings();
    findings.retain(|finding| !is_waived(finding));
    // Whether a hook may fail is for the case to say, so what explains a failure does not decide it.
    for finding in &mut findings {
        if finding.rule.id == FAILING_HOOK.id {
            finding.severity = Severity::Note;
        }
    }
    // `--update` must not record what a broken hook did as what is expected of it.
    let is_sound = !findings.iter().any(Finding::is_error)
        && outcome
            .runs()
            .all(|(_, run)| run.crash_description().is_none())
        && no_hook_message(runner, &case, &outcome).is_none();
    let is_updated = update && is_sound && case::update(&mut case, observed)?;

    let mut mismatches = case::find_mismatches(&case, observed);
    mismatches.extend(no_hook_message(runner, &case, &outcome).map(Mismatch::from_message));
    if !case.expect().expects_failure() {
        let failures = outcome
            .runs()
            .filter_map(|(hook, run)| failure_message(hook, run));
        mismatches.extend(failures.map(Mismatch::from_message));
    }
    findings.extend(outcome.slow_findings());
    Ok(CaseResult {
        name: case.name,
        path: case.path,
        outcome,
        mismatches,
        findings,
        is_updated,
    })
}

/// The message for a case whose event has no hook that could run. Such a case would pass whatever the hooks did.
fn no_hook_message(
    runner: &SuiteRunner<'_>,
    case: &Case,
    outcome: &EventOutcome,
) -> Option<String> {
    let can_run =
        |hook: &Hook| hook.command.is_some() && runner.suite.why_not_loaded(hook).is_none();
    let has_hook =
        !outcome.hooks.is_empty() || outcome.skipped.iter().any(|skipped| can_run(&skipped.hook));
    if has_hook || case.expect().expects_no_hooks() {
        return None;
    }
    let filter = case
        .hook_filter()
        .map(|text| format!(" with {text:?} in its command"))
        .unwrap_or_default();
    Some(format!(
        "{} loads no {} hook{filter}",
        outcome.host.display_name(),
        outcome.event().name
    ))
}

/// The message for a hook that crashed or failed. Its verdict cannot be trusted: a hook that fails lets everything
/// pass, and one that crashes may block by accident.
fn failure_message(hook: &Rc<Hook>, run: &HookExecution) -> Option<String> {
    if let Some(crash) = run.crash_description() {
        return Some(format!("`{}` {crash}", hook.summary()));
    }
    let has_finding =
        run.timed_out() || run.exceeded_output_cap() || run.answer.bad_output.is_some();
    if has_finding || run.answer.verdict == Verdict::Block {
        return None;
    }
    let reason = run.answer.failure.as_ref()?;
    Some(format!("`{}` fails: {reason}", hook.summary()))
}
