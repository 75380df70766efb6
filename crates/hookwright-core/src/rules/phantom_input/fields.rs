//! A field that the payload of this event or tool lacks.

use foldhash::HashSet;
use hookwright_protocol::Event;
use hookwright_protocol::keys::payload::TOOL_INPUT;
use hookwright_protocol::mistaken_fields::meant_field;

use super::rule::RULE;
use crate::analysis::behaviour::FactKind;
use crate::hosts::Host;
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let Some(event) = analysed_hook.hook.known_event() else {
        return Vec::new();
    };
    let host = analysed_hook.context.host;
    let behaviour = analysed_hook.behaviour();
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for fact in analysed_hook.facts().filter(|fact| fact.reach.is_usual()) {
        let FactKind::ReadsField {
            path,
            is_absent: true,
            has_alternative: false,
        } = &fact.kind
        else {
            continue;
        };
        let Some(meant) = meant_path(host, event, analysed_hook.hook.matcher_text(), path) else {
            continue;
        };
        // A script for several hosts, events or versions reads each one's field.
        let reads_meant = behaviour.has_fact(|kind| matches!(kind, FactKind::ReadsField { path, is_absent: false, .. } if *path == meant));
        let is_for_other_event = host.events().iter().any(|other| {
            host.runtime()
                .samples()
                .event_fields(other)
                .contains(&path.as_str())
                && behaviour.mentions(other.name)
        });
        if reads_meant || is_for_other_event || !reported.insert(meant.clone()) {
            continue;
        }
        let message = format!(
            "{} sends no `{path}` on {}, so this is always empty.",
            host.display_name(),
            event.name
        );
        let last_name = meant.rsplit('.').next().unwrap_or_default();
        let is_certain =
            !behaviour.is_partial && fact.reach.is_sure() && !behaviour.mentions(last_name);
        let finding = analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(format!("Read `{meant}`."));
        findings.push(finding.cap_severity_if(Severity::Warning, !is_certain));
    }
    findings
}

/// The dotted path of the real field that an author means by an absent one.
fn meant_path(host: &dyn Host, event: &Event, matcher: &str, path: &str) -> Option<String> {
    let samples = host.runtime().samples();
    let fields = samples.event_fields(event);
    let in_tool_input = |name: &str| {
        let tools = samples
            .tools()
            .filter(|tool| host.matcher(matcher, event.matcher_subject).matches(tool));
        let inputs: Vec<_> = tools
            .filter_map(|tool| samples.tool_input_fields(tool))
            .flatten()
            .collect();
        Some(format!("{TOOL_INPUT}.{}", meant_field(name, &inputs)?))
    };
    match path.split_once('.') {
        Some((_, name)) => in_tool_input(name),
        None if fields.contains(&TOOL_INPUT) => meant_field(path, &fields)
            .map(String::from)
            .or_else(|| in_tool_input(path)),
        None => meant_field(path, &fields).map(String::from),
    }
}
