//! What the host makes of a hook that has these errors.

use hookwright_protocol::{Dialect, Os, Runtime};
use hookwright_syntax::shell::ShellParseError;

use crate::analysis::behaviour::{FactKind, Loss};
use crate::analysis::{Analysis, FailureEffect, Language, ScriptInvocation, ShellSource, Step};
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, LoadState, Rule, StartFailure};
use crate::rules::{
    backslash_path, crlf, dead_matcher, encoding, fallback_chain, invalid_entry, invalid_json,
    lost_exit_code, lost_refusal, missing_script, missing_tool, phantom_input, recursive_script,
    relative_path, stale_launcher, stop_loop, timeout_unit, unapproved, unknown_event,
    unquoted_path, unread_file, untranslated, wrong_shell,
};
use crate::target::ShImplementation;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    KeepsRefusals,
    MayLoseRefusals,
    LosesAllRefusals,
    Blocks,
}

/// With one of these faults the host never starts the hook, or stops it at once.
static NEVER_RUNS: [&Rule; 6] = [
    &invalid_entry::RULE,
    &invalid_json::RULE,
    &timeout_unit::RULE,
    &unapproved::RULE,
    &unknown_event::RULE,
    &unread_file::RULE,
];
/// With one of these the hook runs, and no refusal comes of it.
static NEVER_REFUSES: [&Rule; 5] = [
    &fallback_chain::RULE,
    &lost_exit_code::RULE,
    &phantom_input::RULE,
    &recursive_script::RULE,
    &stale_launcher::RULE,
];
/// With one of these the interpreter is given a script that it cannot open.
static WRONG_PATH: [&Rule; 4] = [
    &backslash_path::RULE,
    &missing_script::RULE,
    &relative_path::RULE,
    &unquoted_path::RULE,
];
/// What dash takes for a syntax error, as the parser names it. At the other things that only bash has, it goes on.
const FATAL_TO_DASH: [&str; 6] = [
    "<( ... )",
    "<<<",
    "an array",
    "for (( ... ))",
    "the `function` keyword",
    "|&",
];

fn is_any_of(finding: &Finding, rules: &[&Rule]) -> bool {
    rules.iter().any(|rule| rule.id == finding.rule.id)
}

pub(super) fn outcome(
    context: HostContext,
    hook: &Hook,
    analysis: Option<&Analysis>,
    errors: &[&Finding],
) -> Outcome {
    let never_runs = |finding: &&Finding| {
        is_any_of(finding, &NEVER_RUNS)
            || (finding.rule.id == dead_matcher::RULE.id && !may_match_something(hook))
    };
    if hook.load_state == LoadState::Rejected || errors.iter().any(never_runs) {
        return Outcome::LosesAllRefusals;
    }
    if errors.iter().any(|finding| finding.is_silenced) {
        return if hook.fails_closed() && !hook.is_switched_off() {
            Outcome::Blocks
        } else {
            Outcome::LosesAllRefusals
        };
    }
    if analysis.is_some_and(|analysis| failure_blocks(context, hook, analysis, errors)) {
        return Outcome::Blocks;
    }
    let outcomes = errors.iter().map(|finding| outcome_of(finding, analysis));
    outcomes.max().unwrap_or(Outcome::KeepsRefusals)
}

/// Whether only a part of the matcher may be dead, or it misses only the host's second shell.
fn may_match_something(hook: &Hook) -> bool {
    let matcher = hook.matcher_text();
    matcher.contains('|') || matcher == hook.host.spec().tools.shell
}

/// The outcome of one error that does not block.
fn outcome_of(finding: &Finding, analysis: Option<&Analysis>) -> Outcome {
    match analysis.and_then(|analysis| loss_by_giving_up(finding, analysis)) {
        Some(Loss::RefusesEverything) => return Outcome::Blocks,
        Some(Loss::Checks | Loss::Job) => return Outcome::LosesAllRefusals,
        Some(Loss::SomeChecks) => return Outcome::MayLoseRefusals,
        None => {}
    }
    let step = analysis.and_then(|analysis| analysis.steps.get(finding.step?));
    let loses_all = if finding.rule.id == stop_loop::RULE.id {
        return Outcome::Blocks;
    } else if finding.rule.id == untranslated::RULE.id {
        match finding.cause.as_deref() {
            Some(untranslated::rule::CRASHES) => return Outcome::Blocks,
            Some(untranslated::rule::LOSES_TEXT) => return Outcome::KeepsRefusals,
            _ => true,
        }
    } else if finding.rule.id == lost_refusal::RULE.id {
        // Another of its refusals may be sound.
        let endings = analysis.map_or(&[][..], |analysis| &analysis.behaviour.endings);
        endings.iter().all(|ending| ending.code != Some(2))
    } else if finding.rule.id == missing_tool::RULE.id {
        // A script goes on past a missing program, and then only that program's part is lost.
        step.is_none_or(|step| step.name() == "jq" || (step.flow.always_runs && ends_hook(step)))
    } else if finding.rule.start_failure != StartFailure::None {
        !may_run_on(finding, step)
    } else {
        is_any_of(finding, &NEVER_REFUSES)
    };
    if loses_all {
        Outcome::LosesAllRefusals
    } else {
        Outcome::MayLoseRefusals
    }
}

/// What the hook loses, if the finding is that it looks for a program and gives up.
pub(super) fn loss_by_giving_up(finding: &Finding, analysis: &Analysis) -> Option<Loss> {
    let hook = finding.hook.as_ref()?;
    analysis.behaviour.facts.iter().find_map(|fact| {
        let FactKind::GivesUpWithout { loss, .. } = &fact.kind else {
            return None;
        };
        let place = fact.place.location(hook);
        (place.file == finding.location.file && place.span == finding.location.span)
            .then_some(*loss)
    })
}

/// Whether the rest of the hook may still do its job, after this step has failed to start properly.
fn may_run_on(finding: &Finding, step: Option<&Step>) -> bool {
    let script = step.and_then(|step| step.script.as_ref());
    if is_any_of(finding, &[&crlf::RULE, &encoding::RULE]) {
        // A shell that is handed the script fails line by line.
        return script.is_some_and(|script| script.invocation != ScriptInvocation::Direct);
    }
    let Some(step) = step else {
        // So does a Unix shell that meets the syntax of bash.
        return finding.rule.id == wrong_shell::RULE.id
            && !finding.systems.contains(&Os::Windows.as_str());
    };
    match step.flow.on_failure {
        FailureEffect::Fatal | FailureEffect::Masked => false,
        FailureEffect::Ignored => step.runtime().is_none() || script.is_some(),
        FailureEffect::Handled => true,
    }
}

fn ends_hook(step: &Step) -> bool {
    step.flow.on_failure == FailureEffect::Fatal
}

/// Whether the host takes for a refusal the exit code of the first fault that ends the hook.
fn failure_blocks(
    context: HostContext,
    hook: &Hook,
    analysis: &Analysis,
    errors: &[&Finding],
) -> bool {
    let Some(event) = hook.known_event() else {
        return false;
    };
    let failures = errors
        .iter()
        .filter(|finding| finding.rule.start_failure != StartFailure::None)
        // A script that only looks for a program chooses its own exit code.
        .filter(|finding| finding.rule.id != missing_tool::RULE.id || finding.step.is_some())
        .map(|finding| (*finding, failing_step(finding, analysis)))
        .filter(|(_, step)| step.is_none_or(ends_hook));
    // Within a step, the program starts before its script is opened, and that before the script is read.
    let first = failures.min_by_key(|(finding, step)| {
        let program = step.and_then(|step| step.program.as_ref());
        let starts = program.is_none_or(|program| !program.status.is_fault());
        (starts, !is_any_of(finding, &WRONG_PATH), finding.step)
    });
    let Some((finding, step)) = first else {
        return false;
    };
    let is_loud = finding.rule.start_failure == StartFailure::Loud
        && !(is_any_of(finding, &WRONG_PATH)
            && step.and_then(Step::runtime) == Some(Runtime::Node));
    hook.fails_closed()
        || (is_loud && context.host.spec().blocks_on_start_failure)
        || (event.blocks_on_exit_2 && exits_2(context, analysis, finding, step))
}

/// The step that a finding is about, or else the one that runs the script in which it stands.
fn failing_step<'a>(finding: &Finding, analysis: &'a Analysis) -> Option<&'a Step> {
    match finding.step {
        Some(index) => analysis.steps.get(index),
        None => analysis.steps.iter().find(|step| {
            let script = step.script.as_ref();
            script.is_some_and(|script| script.path == finding.location.file)
        }),
    }
}

fn exits_2(
    context: HostContext,
    analysis: &Analysis,
    finding: &Finding,
    step: Option<&Step>,
) -> bool {
    let program = step.and_then(|step| step.program.as_ref());
    if program.is_some_and(|program| program.status.is_fault()) {
        return false;
    }
    let is_dash = context.target.sh() == ShImplementation::Dash;
    let script = step.and_then(|step| step.script.as_ref());
    if finding.rule.id == wrong_shell::RULE.id {
        let text = script.map_or(Some(&analysis.command), |script| script.text.as_ref());
        return text.is_some_and(|text| has_syntax_error(text, is_dash));
    }
    let Some(script) = script.filter(|script| script.invocation != ScriptInvocation::Direct) else {
        return false;
    };
    if finding.rule.id == crlf::RULE.id {
        return script.bytes.as_deref().is_some_and(breaks_on_line_ends);
    }
    let cannot_open_exits_2 =
        script.is_python() || (is_dash && script.language == Language::Shell(Dialect::Sh));
    is_any_of(finding, &WRONG_PATH) && cannot_open_exits_2
}

fn has_syntax_error(text: &ShellSource, is_dash: bool) -> bool {
    let mut bashisms = text.parsed.bashisms.iter();
    let is_fatal_to_dash = is_dash
        && text.dialect == Some(Dialect::Sh)
        && bashisms.any(|bashism| FATAL_TO_DASH.contains(&bashism.what));
    text.is_posix()
        && (is_fatal_to_dash || matches!(text.parsed.root, Err(ShellParseError::Syntax(_))))
}

/// With a carriage return after it, a keyword is none, and the number after `exit` is none. Both give exit code 2.
fn breaks_on_line_ends(script: &[u8]) -> bool {
    String::from_utf8_lossy(script).lines().any(|line| {
        let line = line.trim();
        ["fi", "done", "esac", "}"].contains(&line) || line.starts_with("exit ")
    })
}
