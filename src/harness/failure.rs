//! Explains a run that failed, where the hook's own output does not.

use std::rc::Rc;

use hookwright_core::analysis::{Analysis, FailureEffect, Step};
use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::model::{Finding, Hook};
use hookwright_core::rules::{FAILING_HOOK, LOST_REFUSAL};
use hookwright_protocol::program_name;
use hookwright_syntax::document::Location;

use super::errexit::ErrexitStop;
use super::execution::HookExecution;
use crate::evidence::CURL_ERRORS;

/// These answer "no" with exit code 1, and print nothing.
const QUIET_TESTS: [&str; 12] = [
    "[", "[[", "cmp", "command", "egrep", "false", "grep", "let", "pgrep", "read", "test", "which",
];
const ERREXIT_ADVICE: &str = "If that command may fail, add `|| true` to it, or test it with `if`.";

pub(super) fn explain_failure(
    hook: &Rc<Hook>,
    analysis: &Analysis,
    run: &HookExecution,
) -> Option<Finding> {
    let code = run.exit_code().filter(|code| *code != 0)?;
    // To tell the author of a guard to ignore its exit code would weaken the guard.
    if run
        .mistake(hook)
        .is_some_and(|mistake| mistake.rule == LOST_REFUSAL.id)
    {
        return None;
    }
    let finding = |location, message: String, advice| {
        Finding::for_hook(FAILING_HOOK, hook, location, message).with_advice(advice)
    };
    if let Some(stop) = &run.errexit_stop {
        let effect = match run.answer.verdict {
            Verdict::Block => " The host takes that for a refusal.",
            _ => "",
        };
        let message = format!(
            "`set -e` ended {} at line {}, where a command failed with exit code {code}.{effect}",
            stop.script_name(),
            stop.line
        );
        return Some(finding(
            stop_location(hook, analysis, stop)?,
            message,
            ERREXIT_ADVICE,
        ));
    }
    let has_failed = run.answer.failure.is_some() && run.answer.verdict != Verdict::Block;
    if !has_failed || !run.stderr().trim_ascii().is_empty() {
        return None;
    }
    let mut fatal_steps = analysis
        .steps
        .iter()
        .filter(|step| step.flow.on_failure == FailureEffect::Fatal);
    if let Some((_, what)) = CURL_ERRORS.iter().find(|(known, _)| *known == code)
        && let Some(step) = fatal_steps.find(|step| program_name(step.name()) == "curl")
    {
        let message = format!("`curl` {what} (exit code {code}), and its message is thrown away.");
        let advice = "If the server is not always there, add `|| true`.";
        return Some(finding(
            step.text.location(hook, &step.span),
            message,
            advice,
        ));
    }
    let step = likely_errexit_step(analysis, code)?;
    let location = step.text.location(hook, &step.span);
    let message = format!(
        "`set -e` probably ended it at line {}: `{}` is the first command that can fail with nothing on stderr.",
        location.line(),
        step.name()
    );
    Some(finding(location, message, ERREXIT_ADVICE))
}

/// For a shell that does not tell where it stopped.
fn likely_errexit_step(analysis: &Analysis, code: i32) -> Option<&Step> {
    let exits_on_purpose =
        |step: &Step| step.name() == "exit" && !step.has_argument("0") && !step.has_argument("2");
    if code != 1 || analysis.steps.iter().any(exits_on_purpose) {
        return None;
    }
    analysis.steps.iter().find(|step| {
        step.exits_on_error
            && step.flow.on_failure == FailureEffect::Fatal
            && QUIET_TESTS.contains(&step.name())
    })
}

/// The line in the author's own file. What ran may be a copy, so the file is the one whose path ends most alike.
fn stop_location(hook: &Hook, analysis: &Analysis, stop: &ErrexitStop) -> Option<Location> {
    let shared_ending = |step: &&Step| {
        let names = step
            .text
            .file()
            .into_iter()
            .flat_map(|path| path.iter().rev());
        let pairs = names.zip(stop.script.rsplit('/'));
        pairs.take_while(|(own, ran)| own == ran).count()
    };
    // The code of `bash -c` names the file too, and is only a part of it.
    let source = &analysis
        .steps
        .iter()
        .max_by_key(|step| (shared_ending(step), step.text.text.len()))?
        .text;
    let mut lines = source.text.split_inclusive('\n');
    let start: usize = lines
        .by_ref()
        .take(stop.line.checked_sub(1)?)
        .map(str::len)
        .sum();
    let line = lines.next()?.trim_end();
    let indentation = line.len() - line.trim_start().len();
    Some(source.location(hook, &(start + indentation..start + line.len())))
}
