//! An answer, in any language, that is wrong in itself or comes with other output.

use hookwright_protocol::{Event, EventKind};

use super::event_name::with_event_name_repair;
use super::rule::RULE;
use crate::analysis::behaviour::{Ending, FactKind, Print, SourceLanguage, Stream, is_hole};
use crate::hosts::runtime::{Verdict, context_form};
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::answers::{
    PossibleAnswer, Printed, classify, exit_with, finds_answer_after_text, is_answer,
    json_findings, possible_answers,
};

/// A text with this many words is written to be read by the model, and is no line of a log.
const WORDS_OF_INSTRUCTIONS: usize = 25;
/// Fewer are enough where the text names a slash command for the reader to run.
const WORDS_WITH_COMMAND: usize = 8;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let Some(event) = analysed_hook
        .hook
        .known_event()
        .filter(|_| !analysed_hook.hook.is_async())
    else {
        return Vec::new();
    };
    let mut findings: Vec<_> = json_findings(analysed_hook, &RULE)
        .into_iter()
        .map(|(finding, mistake, answer)| {
            if mistake.lacks_only_event_name {
                with_event_name_repair(analysed_hook, finding, &answer)
            } else {
                finding
            }
        })
        .collect();
    let answers = possible_answers(analysed_hook.behaviour());
    let succeeding = || {
        answers
            .iter()
            .filter(|answer| answer.code == 0 && !answer.print.reach.needs_setting)
    };
    if !finds_answer_after_text(analysed_hook.context.host) {
        findings.extend(succeeding().filter_map(|answer| check_company(analysed_hook, answer)));
    }
    findings.extend(check_silence(analysed_hook, event));
    if !answers
        .iter()
        .any(|answer| answer.output.text.trim_start().starts_with('{'))
    {
        let texts: Vec<_> = succeeding()
            .filter(|answer| matches!(answer.printed, Printed::Text))
            .collect();
        let rejected = texts
            .iter()
            .find_map(|answer| check_rejected_text(analysed_hook, event, answer));
        findings.extend(rejected.or_else(|| check_ignored_text(analysed_hook, event, &texts)));
    }
    findings
}

/// A hook that fails closed and ends with nothing printed, on a host that counts that as a failure.
fn check_silence(analysed_hook: AnalysedHook, event: &Event) -> Option<Finding> {
    let (hook, host) = (analysed_hook.hook, analysed_hook.context.host);
    if !hook.fails_closed() {
        return None;
    }
    let runtime = host.runtime();
    let silence = runtime.interpret(event, &runtime.run_limits(hook), &exit_with(0, "", ""));
    let behaviour = analysed_hook.behaviour();
    let is_silent = |ending: &&Ending| {
        let mut prints = ending.possible_prints.iter();
        ending.code == Some(0)
            && ending.reach.is_usual()
            && prints.all(|index| behaviour.prints[*index].stream != Stream::Stdout)
    };
    if silence.verdict != Verdict::Block || behaviour.is_partial {
        return None;
    }
    let ending = behaviour.endings.iter().find(is_silent)?;
    let message = format!(
        "This hook can end without printing anything. Since it fails closed, {} then blocks the action.",
        host.display_name()
    );
    let finding = match &ending.place {
        Some(place) => analysed_hook.finding_at(&RULE, place, message),
        None => Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message),
    };
    // A program that it starts may print the answer.
    let may_print = behaviour.has_fact(|kind| matches!(kind, FactKind::Starts { .. }));
    Some(
        finding
            .with_advice("To let the action go ahead, print {} before it ends.")
            .cap_severity_if(Severity::Warning, may_print),
    )
}

fn is_always(print: &Print, is_wanted: impl Fn(Printed) -> bool) -> bool {
    print.stream == Stream::Stdout
        && print
            .outputs
            .iter()
            .all(|output| is_wanted(classify(&output.text)))
}

/// A print that always comes after another, where one of the two is an answer.
fn check_company(analysed_hook: AnalysedHook, later: &PossibleAnswer) -> Option<Finding> {
    let prints = &analysed_hook.behaviour().prints;
    let is_text = |print: &Print| is_always(print, |printed| matches!(printed, Printed::Text));
    let is_an_answer = |print: &Print| {
        is_always(
            print,
            |printed| matches!(printed, Printed::Json(json) if is_answer(&json)),
        )
    };
    let host = analysed_hook.context.host.display_name();
    let in_branch = later.print.after_branch.map(|index| &prints[index]);
    if in_branch.is_some_and(|earlier| is_an_answer(earlier) && earlier.reach.is_usual())
        && is_an_answer(later.print)
    {
        let message = format!(
            "When the answer before it is printed, this is a second one. {host} then reads neither."
        );
        let finding = analysed_hook.finding_at(&RULE, &later.print.place, message);
        return Some(
            finding
                .with_advice("Exit after the first.")
                .cap_severity(Severity::Warning),
        );
    }
    for earlier in later.print.after.iter().map(|index| &prints[*index]) {
        let are_in_shell = earlier.language == SourceLanguage::Shell
            && later.print.language == SourceLanguage::Shell;
        let stray = match (is_an_answer(earlier), is_an_answer(later.print)) {
            (true, true) => {
                let message =
                    format!("This prints a second JSON answer. {host} then reads neither.");
                let finding = analysed_hook
                    .finding_at(&RULE, &later.print.place, message)
                    .with_advice("Exit after the first, or put both into one object.");
                return Some(
                    finding.cap_severity_if(Severity::Warning, !later.print.reach.is_usual()),
                );
            }
            _ if are_in_shell => continue,
            (true, false) if is_text(later.print) => later.print,
            (false, true) if is_text(earlier) => earlier,
            _ => continue,
        };
        let message = format!(
            "This prints text beside the hook's JSON answer. {host} then cannot read the answer, and its decision is lost."
        );
        let advice = match stray.language {
            SourceLanguage::JavaScript => "Send the text to stderr: use console.error.",
            SourceLanguage::Python => "Send the text to stderr: add file=sys.stderr.",
            SourceLanguage::PowerShell => {
                "Send the text to stderr: use [Console]::Error.WriteLine."
            }
            SourceLanguage::Shell | SourceLanguage::Jq => {
                "Send the text to stderr: put >&2 after it."
            }
        };
        let finding = analysed_hook
            .finding_at(&RULE, &stray.place, message)
            .with_advice(advice);
        return Some(finding.cap_severity_if(Severity::Warning, !later.print.reach.is_usual()));
    }
    None
}

/// Some hosts take only JSON at some events, or take text that starts with a bracket for JSON.
fn check_rejected_text(
    analysed_hook: AnalysedHook,
    event: &Event,
    answer: &PossibleAnswer,
) -> Option<Finding> {
    let prints = &analysed_hook.behaviour().prints;
    let mut earlier = prints
        .iter()
        .take_while(|print| !std::ptr::eq(*print, answer.print))
        .filter(|print| print.stream == Stream::Stdout);
    let is_first = earlier.next().is_none();
    let host = analysed_hook.context.host;
    if answer
        .print
        .after
        .iter()
        .any(|index| prints[*index].stream == Stream::Stdout)
        || answer.meaning(host, event).failure.is_none()
    {
        return None;
    }
    let mistake = answer
        .mistake(host, event)
        .filter(|mistake| mistake.rule == RULE.id)?;
    let finding = analysed_hook
        .finding_at(&RULE, &answer.output.place, mistake.message)
        .with_advice(mistake.advice);
    Some(finding.cap_severity_if(
        Severity::Warning,
        !is_first || !answer.print.reach.is_usual(),
    ))
}

/// Instructions in plain text, at an event at which only JSON reaches the model.
fn check_ignored_text(
    analysed_hook: AnalysedHook,
    event: &Event,
    texts: &[&PossibleAnswer],
) -> Option<Finding> {
    let host = analysed_hook.context.host;
    let usual = || texts.iter().filter(|answer| answer.print.reach.is_usual());
    let first = usual().next()?;
    let words = |answer: &&PossibleAnswer| {
        answer
            .output
            .text
            .replace(is_hole, "")
            .split_whitespace()
            .filter(|word| word.contains(char::is_alphabetic))
            .count()
    };
    let names_command = usual().any(|answer| answer.output.text.to_lowercase().contains("run /"));
    let enough = if names_command {
        WORDS_WITH_COMMAND
    } else {
        WORDS_OF_INSTRUCTIONS
    };
    let meaning = first.meaning(host, event);
    let is_read = !meaning.to_model.is_empty() || !meaning.to_user.is_empty();
    let refuses = analysed_hook
        .behaviour()
        .endings
        .iter()
        .any(|ending| ending.code == Some(2));
    if is_read
        || refuses
        || !matches!(
            event.kind,
            EventKind::BeforeTool
                | EventKind::AfterTool
                | EventKind::Stop
                | EventKind::SessionStart
        )
        || usual().map(words).sum::<usize>() < enough
    {
        return None;
    }
    let message = format!(
        "{} ignores plain text on {}, so the model never gets this message.",
        host.display_name(),
        event.name
    );
    let advice = format!("To tell the model, print: {}", context_form(host, event)?);
    Some(
        analysed_hook
            .finding_at(&RULE, &first.print.place, message)
            .with_advice(advice)
            .cap_severity(Severity::Warning),
    )
}
