//! An answer that Claude Code would obey, and that the running host does not.

use hookwright_protocol::Event;

use super::rule::{LOSES_REFUSAL, LOSES_TEXT, RULE};
use crate::analysis::behaviour::{FactKind, Place};
use crate::hosts::runtime::{Verdict, context_form, how_to_refuse};
use crate::model::{Finding, Hook, Severity};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::answers::{Printed, possible_answers};

pub(super) fn check(analysed: AnalysedHook, written: &Hook) -> Vec<Finding> {
    let (Some(event), Some(written_event)) = (analysed.hook.known_event(), written.known_event())
    else {
        return Vec::new();
    };
    if written.is_async() {
        return Vec::new();
    }
    let (host, author_host) = (
        analysed.context.host,
        analysed.context.for_author_host().host,
    );
    let mut findings = Vec::from_iter(check_exit_2(analysed, event, written_event));
    for answer in possible_answers(analysed.behaviour()) {
        let meant = answer.meaning(author_host, written_event);
        let taken = answer.meaning(host, event);
        let finding = if taken.verdict == Verdict::Block || meant.failure.is_some() {
            continue;
        } else if meant.verdict == Verdict::Block {
            lost_refusal(analysed, event, &answer.output.place)
        } else if !meant.to_model.is_empty() && taken.to_model.is_empty() {
            lost_text(analysed, event, &answer.output.place)
        } else {
            continue;
        };
        let is_certain =
            answer.print.reach.is_usual() && !matches!(answer.printed, Printed::Unclear);
        findings.push(finding.cap_severity_if(Severity::Warning, !is_certain));
    }
    findings.sort_by_key(|finding| finding.cause.as_deref() != Some(LOSES_REFUSAL));
    findings
}

fn check_exit_2(analysed: AnalysedHook, event: &Event, written_event: &Event) -> Option<Finding> {
    let mut facts = analysed.facts();
    let fact = facts.find(|fact| fact.kind == FactKind::ChoosesExit2 && fact.reach.is_usual())?;
    if !written_event.blocks_on_exit_2 {
        return None;
    }
    if !event.blocks_on_exit_2 {
        return Some(lost_refusal(analysed, event, &fact.place));
    }
    let host = analysed.context.host;
    let message = format!(
        "{} refuses on exit code 2, but does not tell the model the hook's reason.",
        host.display_name()
    );
    let finding = analysed
        .finding_at(&RULE, &fact.place, message)
        .with_cause(LOSES_TEXT);
    Some(
        finding
            .with_advice(how_to_refuse(host, event))
            .cap_severity(Severity::Warning),
    )
}

fn lost_refusal(analysed: AnalysedHook, event: &Event, place: &Place) -> Finding {
    let host = analysed.context.host;
    let message = format!(
        "Claude Code takes this for a no on {}. {} does not, and goes ahead.",
        event.name,
        host.display_name()
    );
    let finding = analysed
        .finding_at(&RULE, place, message)
        .with_cause(LOSES_REFUSAL);
    finding.with_advice(how_to_refuse(host, event))
}

fn lost_text(analysed: AnalysedHook, event: &Event, place: &Place) -> Finding {
    let host = analysed.context.host;
    let message = format!(
        "Claude Code hands this text to the model on {}. {} does not.",
        event.name,
        host.display_name()
    );
    let advice = context_form(host, event).map(|form| format!("For that host, print: {form}"));
    let finding = analysed
        .finding_at(&RULE, place, message)
        .with_cause(LOSES_TEXT);
    finding.with_advice(advice.unwrap_or_default())
}
