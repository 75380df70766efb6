//! A hook that means to refuse, in a way that its host does not take for a no.

use hookwright_protocol::keys::entry;
use hookwright_protocol::{Event, EventKind, intent};

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use super::shared::answers::{
    Printed, classify, exit_with, json_findings, possible_answers, prints_of,
};
use crate::analysis::FailureEffect;
use crate::analysis::behaviour::{
    Behaviour, Ending, Fact, FactKind, SourceLanguage, Stream, is_hole,
};
use crate::hosts::runtime::{Verdict, find_mistake, how_to_refuse};
use crate::model::{Finding, Severity};

rule! {
    id: "lost-refusal",
    severity: Error,
    summary: "The hook means to refuse and does not, or its reason never reaches the model",
}

/// With one of these, a message is about the hook's own trouble and not about the action.
const TROUBLE_WORDS: [&str; 12] = [
    "json",
    "input",
    "stdin",
    "not found",
    "missing",
    "required",
    "install",
    "usage",
    "failed to",
    "could not",
    "unknown",
    "warn",
];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.check_as_written(check_hook)
}

fn check_hook(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Some(event) = analysed_hook.hook.known_event() else {
        return findings;
    };
    // Its exit code 2 wakes the model with what it has printed, on either stream.
    if analysed_hook
        .hook
        .entry
        .member(entry::ASYNC_REWAKE)
        .is_some()
    {
        return findings;
    }
    if !analysed_hook.can_block() {
        findings.extend(check_unblockable(analysed_hook, event));
        return findings;
    }
    findings.extend(check_dropped_code(analysed_hook, event));
    findings.extend(
        json_findings(analysed_hook, &RULE)
            .into_iter()
            .map(|(finding, ..)| finding),
    );
    let endings = analysed_hook
        .behaviour()
        .endings
        .iter()
        .filter(|ending| !ending.reach.is_guess);
    findings.extend(endings.filter_map(|ending| check_ending(analysed_hook, event, ending)));
    for fact in analysed_hook
        .facts()
        .filter(|fact| fact.kind == FactKind::CatchesExit && event.blocks_on_exit_2)
    {
        let message =
            "The `except` around this line catches `sys.exit(2)` too, so the hook never refuses.";
        findings.push(
            analysed_hook
                .finding_at(&RULE, &fact.place, message)
                .with_advice("Write `except Exception:`."),
        );
    }
    findings
}

fn find_exit_2(analysed_hook: AnalysedHook<'_>) -> Option<&Fact> {
    analysed_hook
        .facts()
        .find(|fact| fact.kind == FactKind::ChoosesExit2 && fact.reach.is_usual())
}

fn says_refused(behaviour: &Behaviour) -> bool {
    let on_stderr = behaviour
        .prints
        .iter()
        .filter(|print| print.stream == Stream::Stderr);
    on_stderr
        .flat_map(|print| &print.outputs)
        .any(|output| intent::says_refused(&output.text))
}

/// A refusal at an event that only reports what has happened.
fn check_unblockable(analysed_hook: AnalysedHook, event: &Event) -> Option<Finding> {
    let behaviour = analysed_hook.behaviour();
    let host = analysed_hook.context.host;
    let place = &find_exit_2(analysed_hook)?.place;
    if event.can_block || event.kind != EventKind::SessionStart || !says_refused(behaviour) {
        return None;
    }
    let message = format!(
        "This hook means to refuse, but nothing can be refused on {}, so {} goes on.",
        event.name,
        host.display_name()
    );
    let earlier = host.spec().event_of_kind(EventKind::Prompt)?;
    let finding = analysed_hook.finding_at(&RULE, place, message);
    Some(
        finding
            .with_advice(format!("Move the check to {}.", earlier.name))
            .cap_severity(Severity::Warning),
    )
}

/// An exit code 2 that no ending of the hook has, since a subshell, a trap or a caller drops it.
fn check_dropped_code(analysed_hook: AnalysedHook, event: &Event) -> Option<Finding> {
    let (behaviour, host) = (analysed_hook.behaviour(), analysed_hook.context.host);
    let fact = find_exit_2(analysed_hook)?;
    let may_exit_2 = behaviour
        .endings
        .iter()
        .any(|ending| ending.code.is_none_or(|code| code == 2));
    // A function may return 2 for any reason.
    let is_refusal = says_refused(behaviour)
        || (event.kind == EventKind::BeforeTool && fact.place.text().contains("exit"));
    let may_answer = possible_answers(behaviour)
        .iter()
        .any(|answer| !matches!(answer.printed, Printed::Text));
    // `lost-exit-code` and `fallback-chain` report what follows a `||`.
    let is_masked = analysed_hook.analysis.steps.iter().any(|step| {
        step.script.is_some()
            && matches!(
                step.flow.on_failure,
                FailureEffect::Masked | FailureEffect::Handled
            )
    });
    if !event.blocks_on_exit_2
        || !is_refusal
        || may_exit_2
        || may_answer
        || is_masked
        || behaviour.is_partial
    {
        return None;
    }
    let message = format!(
        "This exit code 2 never reaches {}: the hook goes on and ends with another, so it refuses nothing.",
        host.display_name()
    );
    let advice = match fact.language {
        SourceLanguage::Shell => {
            "Exit in the script itself: not in a pipeline or $(...), and not under a trap that exits with 0."
        }
        _ => "Have the caller exit with this code.",
    };
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
            .cap_severity(Severity::Warning),
    )
}

/// An exit code with plain text, or with no output.
fn check_ending(analysed_hook: AnalysedHook, event: &Event, ending: &Ending) -> Option<Finding> {
    let (code, place) = (ending.code? as i32, ending.place.as_ref()?);
    let behaviour = analysed_hook.behaviour();
    let outputs = |stream| prints_of(behaviour, ending, stream).flat_map(|print| &print.outputs);
    if outputs(Stream::Stdout).any(|output| output.text.trim_start().starts_with('{')) {
        return None;
    }
    // What is printed on only some of the ways to a shared `exit` is not that exit's message.
    let message_on = |stream| {
        let own = ending
            .certain_prints
            .iter()
            .filter(|index| **index >= ending.branch_start);
        let prints = own
            .map(|index| &behaviour.prints[*index])
            .filter(|print| print.stream == stream);
        let texts = prints
            .filter_map(|print| print.outputs.first())
            .filter(|output| {
                !matches!(classify(&output.text), Printed::Unclear)
                    || output.text.contains(char::is_alphabetic)
            });
        texts
            .map(|output| output.text.replace(is_hole, "…"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (mut stdout, mut stderr) = (message_on(Stream::Stdout), message_on(Stream::Stderr));
    // Reasons that are printed in a loop.
    if code == 2
        && stdout.is_empty()
        && (ending.reach.depends_on_input || ending.reach.depends_on_unknown)
    {
        let own = ending
            .possible_prints
            .iter()
            .filter(|index| **index >= ending.branch_start);
        let mut texts = own
            .map(|index| &behaviour.prints[*index])
            .filter(|print| print.stream == Stream::Stdout)
            .flat_map(|print| &print.outputs);
        if texts.any(|output| matches!(classify(&output.text), Printed::Text)) {
            stdout = "…".into();
        }
    }
    let is_one_of_two = |other: &Ending| {
        other.code == Some(2) && other.place.as_ref().is_some_and(|own| own.is_same(place))
    };
    if code == 1 && behaviour.endings.iter().any(is_one_of_two) {
        return None;
    }
    let is_unclear = |stream| {
        outputs(stream).next().is_some() || behaviour.is_partial && ending.branch_start == 0
    };
    if code == 2
        && stderr.is_empty()
        && (is_unclear(Stream::Stderr) || (stdout.is_empty() && is_unclear(Stream::Stdout)))
    {
        stderr = "…".into();
    }
    let host = analysed_hook.context.host;
    let finding = match find_mistake(host, event, &exit_with(code, &stdout, &stderr)) {
        Some(mistake) if mistake.rule == RULE.id => {
            let is_certain = mistake.is_certain && ending.reach.is_usual() && !behaviour.is_partial;
            analysed_hook
                .finding_at(&RULE, place, mistake.message)
                .with_advice(mistake.advice)
                .cap_severity_if(Severity::Warning, !is_certain)
        }
        _ if code == 1
            && objects_to_action(analysed_hook, event, ending, &[stdout, stderr].concat()) =>
        {
            let message = format!(
                "This hook objects to the action, and exits with code 1. {} does not take that for a no, so the action goes ahead.",
                host.display_name()
            );
            analysed_hook
                .finding_at(&RULE, place, message)
                .with_advice(how_to_refuse(host, event))
                .cap_severity(Severity::Warning)
        }
        _ => return None,
    };
    Some(finding)
}

/// Whether a guard with no other way to say no complains because of what the payload holds.
fn objects_to_action(
    analysed_hook: AnalysedHook,
    event: &Event,
    ending: &Ending,
    message: &str,
) -> bool {
    let behaviour = analysed_hook.behaviour();
    let message = message.to_lowercase();
    let refuses_elsewhere = || {
        behaviour
            .endings
            .iter()
            .any(|ending| ending.code == Some(2))
            || possible_answers(behaviour).iter().any(|answer| {
                answer.meaning(analysed_hook.context.host, event).verdict == Verdict::Block
            })
    };
    event.kind == EventKind::BeforeTool
        && ending.reach.depends_on_input
        && ending.reach.is_usual()
        && !message.is_empty()
        && !TROUBLE_WORDS.iter().any(|word| message.contains(word))
        && !refuses_elsewhere()
}
