//! The strict clauses on the style of a hook's output.

use hookwright_core::hosts::runtime::Verdict;

use super::result::ClauseViolations;
use super::run::{ContractRun, InputKind};
use crate::harness::clause::Clause;
use crate::harness::settings::TestSettings;

const ADVISORY_PREFIX: &str = "ADVISORY:";
const BLOCK_PREFIX: &str = "[BLOCK]";

pub(super) fn check_style(run: &ContractRun<'_>, settings: &TestSettings) -> ClauseViolations {
    let execution = run.execution;
    // A basic clause has already said what is wrong with such a run.
    let is_broken = execution.crash_description().is_some()
        || execution.timed_out()
        || execution.exceeded_output_cap()
        || execution.answer.bad_output.is_some();
    if is_broken {
        return Vec::new();
    }
    let (Some(code), Ok(stdout), Ok(stderr)) = (
        execution.exit_code(),
        str::from_utf8(execution.stdout()),
        str::from_utf8(execution.stderr()),
    ) else {
        return Vec::new();
    };
    let either_stream = |test: fn(&str) -> bool| test(stdout) || test(stderr);
    let mut violations = Vec::new();
    let mut add = |clause, description: &str| {
        violations.push((clause, format!("On {} {description}.", run.label)));
    };

    if run.input_kind == InputKind::Empty && (code != 0 || either_stream(|text| !text.is_empty())) {
        add(Clause::QuietOnEmpty, "it does not exit 0 in silence");
    }
    if either_stream(|text| text.contains('\u{1b}') || text.contains("\\u001b[")) {
        add(Clause::NoColour, "it prints a colour escape");
    }
    if either_stream(|text| text.lines().any(|line| line.ends_with([' ', '\t']))) {
        add(
            Clause::NoTrailingSpace,
            "a line of its output ends in white space",
        );
    }
    if code > 2 && !settings.exit_codes.contains(&code) {
        add(
            Clause::ExitCodes,
            &format!("it exits {code}, which `exit_codes` does not declare"),
        );
    }
    let answer = &execution.answer;
    if answer.verdict == Verdict::Block && !answer.ends_turn {
        let is_deliberate = answer.reason.is_some() && answer.failure.is_none();
        if is_deliberate && let Some(description) = check_block_form(code, stdout, stderr) {
            add(Clause::BlockForm, &description);
        }
    } else {
        if run.input_kind != InputKind::Empty
            && let Some(description) = check_advisory_form(stdout)
        {
            add(Clause::AdvisoryForm, &description);
        }
        if run.is_well_formed() && stdout.trim().is_empty() && !stderr.trim().is_empty() {
            add(
                Clause::StderrAlone,
                "it writes to stderr and nothing to stdout",
            );
        }
    }
    violations
}

fn check_block_form(code: i32, stdout: &str, stderr: &str) -> Option<String> {
    let first = |text: &str| {
        text.lines()
            .next()
            .filter(|line| line.starts_with(BLOCK_PREFIX))
            .map(String::from)
    };
    match (first(stdout), first(stderr)) {
        _ if code != 2 => Some(format!("it blocks with exit code {code}, not 2")),
        (None, None) => Some(format!(
            "the first line of its block does not start with {BLOCK_PREFIX}"
        )),
        (out, err) if out != err => Some("its block is not on both stdout and stderr".into()),
        _ => None,
    }
}

/// Advice is plain text on stdout. JSON is for the host, not for a reader.
fn check_advisory_form(stdout: &str) -> Option<String> {
    if stdout.trim().is_empty()
        || serde_json::from_str::<serde_json::Value>(stdout).is_ok_and(|json| json.is_object())
    {
        None
    } else if !stdout.starts_with(ADVISORY_PREFIX) {
        Some(format!("its advice does not start with {ADVISORY_PREFIX}"))
    } else {
        (!stdout.ends_with('\n')).then(|| "its advice does not end in a newline".into())
    }
}
