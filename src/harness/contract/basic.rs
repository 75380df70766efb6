//! The basic clauses: what a hook makes of odd input, and whether its host can use what it says.

use std::rc::Rc;

use hookwright_core::hosts::runtime::{Verdict, how_to_refuse, reads_reason_from_stderr};
use hookwright_core::model::Hook;
use hookwright_protocol::keys::payload::STOP_HOOK_ACTIVE;
use hookwright_syntax::encoding::Encoding;

use super::result::ClauseViolations;
use super::run::{ContractRun, InputKind};
use crate::config::FILE_NAME;
use crate::harness::clause::Clause;
use crate::harness::findings::findings_for_run;
use crate::harness::settings::TestSettings;

pub(super) fn check_basic_clauses(
    hook: &Rc<Hook>,
    runs: &[ContractRun<'_>],
    settings: &TestSettings,
) -> ClauseViolations {
    let Some(ordinary) = runs
        .iter()
        .find(|run| run.input_kind == InputKind::Ordinary)
    else {
        return Vec::new();
    };
    let mut violations: ClauseViolations = runs
        .iter()
        .filter_map(|run| check_output(hook, run))
        .collect();
    match undeclared_crash(ordinary, settings).or_else(|| undeclared_exit(ordinary, settings)) {
        Some(description) => {
            violations.push((Clause::Runs, failure_message(hook, ordinary, &description)))
        }
        None => violations.extend(
            runs.iter()
                .filter_map(|run| check_odd_input(hook, run, ordinary, settings)),
        ),
    }
    violations
}

fn undeclared_crash(run: &ContractRun<'_>, settings: &TestSettings) -> Option<String> {
    if let Some(code) = run.execution.exit_code()
        && code >= 126
        && settings.exit_codes.contains(&code)
    {
        return None;
    }
    run.execution.crash_description()
}

/// Exit code 0 passes and 2 refuses. Any other is an error that the host shows each time.
fn undeclared_exit(run: &ContractRun<'_>, settings: &TestSettings) -> Option<String> {
    let code = run.execution.exit_code()?;
    if matches!(code, 0 | 2) || settings.exit_codes.contains(&code) {
        return None;
    }
    Some(format!(
        "exits {code}, which `exit_codes` in {FILE_NAME} does not declare."
    ))
}

/// `description` is the rest of a sentence that starts with "it".
fn failure_message(hook: &Rc<Hook>, run: &ContractRun<'_>, description: &str) -> String {
    let message = format!("On {} it {description}", run.label);
    match run.outcome.explain_failure(hook, run.execution) {
        Some(cause) => format!(
            "{}. {} {}",
            message.trim_end_matches('.'),
            cause.message,
            cause.advice
        ),
        None => message,
    }
}

fn check_odd_input(
    hook: &Rc<Hook>,
    run: &ContractRun<'_>,
    ordinary: &ContractRun<'_>,
    settings: &TestSettings,
) -> Option<(Clause, String)> {
    let ContractRun {
        execution, label, ..
    } = run;
    let blocks = execution.answer.verdict == Verdict::Block
        && !execution.answer.ends_turn
        && !execution.timed_out();
    let clause = match run.input_kind {
        InputKind::Empty => Clause::EmptyInput,
        InputKind::Malformed => Clause::MalformedInput,
        InputKind::MissingFields => Clause::MissingFields,
        InputKind::Multiline => Clause::MultilineInput,
        InputKind::NonAscii => Clause::NonAsciiInput,
        InputKind::StopHookActive if blocks => {
            let message = format!(
                "On {label} it blocks though `{STOP_HOOK_ACTIVE}` is true, so the turn cannot end."
            );
            return Some((Clause::StopLoop, message));
        }
        InputKind::StopHookActive
        | InputKind::Case
        | InputKind::Ordinary
        | InputKind::WithMarkers => return None,
    };
    // `set -e` ends a script without a word.
    let is_new = |code: &i32| {
        *code != 0
            && ordinary.execution.exit_code() != Some(*code)
            && !settings.exit_codes.contains(code)
    };
    let is_silent = execution.stdout().is_empty() && execution.stderr().is_empty();
    let always_blocks =
        run.input_kind.is_well_formed() && ordinary.execution.answer.verdict == Verdict::Block;
    let description = if let Some(crash) = undeclared_crash(run, settings) {
        crash
    } else if blocks && !always_blocks {
        "blocks.".to_owned()
    } else if let Some(code) = execution.exit_code()
        && is_new(&code)
        && is_silent
    {
        format!("exits {code} without a word.")
    } else {
        return None;
    };
    Some((clause, failure_message(hook, run, &description)))
}

/// The one thing that is most wrong with a run's output.
fn check_output(hook: &Rc<Hook>, run: &ContractRun<'_>) -> Option<(Clause, String)> {
    let ContractRun {
        execution, label, ..
    } = run;
    let is_utf8 = |bytes| {
        str::from_utf8(bytes).is_ok() && !matches!(Encoding::detect(bytes), Encoding::Utf16 { .. })
    };
    let streams = [
        ("stdout", execution.stdout()),
        ("stderr", execution.stderr()),
    ];
    if let Some((name, _)) = streams
        .iter()
        .find(|(_, bytes)| !is_utf8(bytes) && !execution.exceeded_output_cap())
    {
        return Some((
            Clause::Utf8Output,
            format!("On {label} its {name} is not UTF-8."),
        ));
    }
    let has_empty_stderr = execution.exit_code() == Some(2)
        && run.outcome.event().blocks_on_exit_2
        && execution.stderr().trim_ascii().is_empty();
    let is_silent_block = has_empty_stderr
        && execution.stdout().trim_ascii().is_empty()
        && !execution.limits.is_async;
    if execution.answer.reason.is_none()
        && (execution.answer.verdict == Verdict::Block || is_silent_block)
    {
        let (host, event) = (run.outcome.host, hook.known_event()?);
        let hint = if !reads_reason_from_stderr(host, event) && event.blocks_on_exit_2 {
            format!(" {}", how_to_refuse(host, event))
        } else if has_empty_stderr {
            " After exit code 2, the reason is read from stderr.".into()
        } else {
            String::new()
        };
        return Some((
            Clause::BlockReason,
            format!("On {label} it blocks and gives no reason.{hint}"),
        ));
    }
    // The result of a case already lists its findings.
    if run.input_kind == InputKind::Case {
        return None;
    }
    let findings = findings_for_run(run.outcome.host, hook, execution);
    let finding = findings.iter().find(|finding| finding.is_error())?;
    let message = format!("On {label}: {} {}", finding.message, finding.advice);
    Some((Clause::of_finding(finding)?, message))
}
