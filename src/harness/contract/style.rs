//! The house style of a hook's output.

use hookwright_core::hosts::runtime::Verdict;

use super::inputs::InputKind;
use super::{Clause, ClauseViolations, ContractRun};
use crate::harness::settings::TestSettings;

const ADVISORY_PREFIX: &str = "ADVISORY:";
const BLOCK_PREFIX: &str = "[BLOCK]";

pub(super) fn check_style(trial: &ContractRun<'_>, settings: &TestSettings) -> ClauseViolations {
    let run = trial.run;
    // A basic clause has already said what is wrong with such a run.
    let is_broken = run.crash_description().is_some()
        || run.timed_out()
        || run.exceeded_output_cap()
        || run.answer.bad_output.is_some();
    let (Some(code), Ok(stdout), Ok(stderr), false) = (
        run.exit_code(),
        str::from_utf8(run.stdout()),
        str::from_utf8(run.stderr()),
        is_broken,
    ) else {
        return Vec::new();
    };
    let has = |test: fn(&str) -> bool| test(stdout) || test(stderr);
    let mut found = vec![
        (trial.input_kind == InputKind::Empty && (code != 0 || has(|text| !text.is_empty())))
            .then(|| (Clause::QuietOnEmpty, "it does not exit 0 in silence".into())),
        has(|text| text.contains('\u{1b}') || text.contains("\\u001b["))
            .then(|| (Clause::NoColour, "it prints a colour escape".into())),
        has(|text| text.lines().any(|line| line.ends_with([' ', '\t']))).then(|| {
            (
                Clause::NoTrailingSpace,
                "a line of its output ends in white space".into(),
            )
        }),
        (code > 2 && !settings.exit_codes.contains(&code)).then(|| {
            (
                Clause::ExitCodes,
                format!("it exits {code}, which `exit_codes` does not declare"),
            )
        }),
    ];
    if run.answer.verdict == Verdict::Block && !run.answer.ends_turn {
        let is_its_own = run.answer.reason.is_some() && run.answer.failure.is_none();
        found.push(
            check_block_form(code, stdout, stderr)
                .filter(|_| is_its_own)
                .map(|how| (Clause::BlockForm, how)),
        );
    } else {
        found.push(
            check_advisory_form(stdout)
                .filter(|_| trial.input_kind != InputKind::Empty)
                .map(|how| (Clause::AdvisoryForm, how)),
        );
        let is_alone =
            trial.is_well_formed() && stdout.trim().is_empty() && !stderr.trim().is_empty();
        found.push(is_alone.then(|| {
            (
                Clause::StderrAlone,
                "it writes to stderr and nothing to stdout".into(),
            )
        }));
    }
    found
        .into_iter()
        .flatten()
        .map(|(clause, how)| (clause, format!("On {} {how}.", trial.label)))
        .collect()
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
