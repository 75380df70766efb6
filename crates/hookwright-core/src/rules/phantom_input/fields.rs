//! A field that the payload of this event or tool lacks.

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_protocol::keys::payload::{FILE_PATH, TOOL_INPUT, TOOL_RESPONSE};
use hookwright_protocol::mistaken_fields::meant_field;
use hookwright_protocol::{Event, EventKind};

use super::rule::RULE;
use crate::analysis::behaviour::{Fact, FactKind, SourceLanguage};
use crate::hosts::Host;
use crate::model::{Finding, Hook, Severity};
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
            if reported.insert(path.clone()) {
                findings.extend(check_without_substitute(analysed_hook, fact, path));
            }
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
            "{} sends no `{path}` on {}, so the hook never finds it.",
            host.display_name(),
            event.name
        );
        let last_name = meant.rsplit('.').next().unwrap_or_default();
        let sign = if last_name == path {
            TOOL_INPUT
        } else {
            last_name
        };
        let may_read_meant = match fact.language {
            // There the name is mostly a variable's.
            SourceLanguage::Jq => [".", "'", "\""]
                .iter()
                .any(|before| behaviour.mentions(&format!("{before}{sign}"))),
            _ => behaviour.uses_name(sign),
        };
        let is_certain = !behaviour.is_partial && fact.reach.is_sure() && !may_read_meant;
        let finding = analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(format!("Read `{meant}`."));
        findings.push(finding.cap_severity_if(Severity::Warning, !is_certain));
    }
    findings
}

/// A hook that reads nothing but another event's fields is on the wrong event.
fn check_other_events_field(
    analysed_hook: AnalysedHook,
    fact: &Fact,
    name: &str,
) -> Option<Finding> {
    let (behaviour, host) = (analysed_hook.behaviour(), analysed_hook.context.host);
    let reads_real_field = behaviour.has_fact(|kind| {
        matches!(
            kind,
            FactKind::ReadsField {
                is_absent: false,
                ..
            }
        )
    });
    let command = |hook: &Hook| {
        hook.command
            .as_ref()
            .map(|command| command.original.clone())
    };
    let mut hooks = analysed_hook.context.inventory.hooks.iter();
    let serves_other_event = |other: &Rc<Hook>| {
        other.event != analysed_hook.hook.event && command(other) == command(analysed_hook.hook)
    };
    if reads_real_field
        || hooks.any(serves_other_event)
        || behaviour.is_partial
        || !fact.reach.is_sure()
    {
        return None;
    }
    let samples = host.runtime().samples();
    let kinds = [
        EventKind::Prompt,
        EventKind::BeforeTool,
        EventKind::AfterTool,
        EventKind::Stop,
    ];
    let mut events = kinds
        .into_iter()
        .filter_map(|kind| host.spec().event_of_kind(kind));
    let other = events.find(|event| samples.event_fields(event).contains(&name))?;
    let message = format!(
        "{} sends no `{name}` on {}, so the hook never finds it.",
        host.display_name(),
        analysed_hook.hook.event
    );
    let finding = analysed_hook.finding_at(&RULE, &fact.place, message);
    Some(
        finding
            .with_advice(format!("{} has that field.", other.name))
            .cap_severity(Severity::Warning),
    )
}

/// An absent field of a tool, where no other field holds the same.
fn check_without_substitute(
    analysed_hook: AnalysedHook,
    fact: &Fact,
    path: &str,
) -> Option<Finding> {
    let behaviour = analysed_hook.behaviour();
    let Some((parent, name)) = path.split_once('.') else {
        return check_other_events_field(analysed_hook, fact, path);
    };
    let reads_real_input = |kind: &FactKind| matches!(kind, FactKind::ReadsField { path, is_absent: false, .. } if path.starts_with(TOOL_INPUT) && path.contains('.'));
    let event = &analysed_hook.hook.event;
    let advice = match parent {
        TOOL_RESPONSE => "Judge the command by its output.",
        _ if name == FILE_PATH
            && fact.reach.is_sure()
            && !behaviour.is_partial
            && !behaviour.has_fact(reads_real_input) =>
        {
            "Read the fields that this tool has."
        }
        _ => return None,
    };
    let advice = if analysed_hook.hook.host.is_measured() {
        format!("{advice} `hookwright fire {event} PATH --format json` shows what the hook gets.")
    } else {
        advice.to_string()
    };
    let message = format!(
        "{} sends no `{path}` for the tools that this hook matches, so the hook never finds it.",
        analysed_hook.context.host.display_name()
    );
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
            .cap_severity(Severity::Warning),
    )
}

/// The dotted path of the real field that an author means by an absent one.
fn meant_path(host: &dyn Host, event: &Event, matcher: &str, path: &str) -> Option<String> {
    let samples = host.runtime().samples();
    let fields = samples.event_fields(event);
    let matched = samples
        .tools()
        .filter(|tool| host.matcher_at(matcher, event).matches(tool));
    let has_few_tools = matched.count() <= 3;
    let in_tool_input = |name: &str| {
        let tools = samples
            .tools()
            .filter(|tool| host.matcher_at(matcher, event).matches(tool));
        let inputs: Vec<_> = tools
            .filter_map(|tool| samples.tool_input_fields(tool))
            .flatten()
            .collect();
        // Among the inputs of all tools, almost any word is some tool's field.
        let field = meant_field(name, &inputs)
            .filter(|field| has_few_tools || ["command", FILE_PATH].contains(field))?;
        Some(format!("{TOOL_INPUT}.{field}"))
    };
    match path.split_once('.') {
        Some((TOOL_INPUT, name)) => in_tool_input(name),
        Some(_) => None,
        None if fields.contains(&TOOL_INPUT) => meant_field(path, &fields)
            .map(String::from)
            .or_else(|| in_tool_input(path)),
        None => meant_field(path, &fields).map(String::from),
    }
}
