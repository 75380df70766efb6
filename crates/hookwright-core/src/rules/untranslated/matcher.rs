//! A matcher of Claude Code's that misses some of its tools under the running host's names.

use std::rc::Rc;

use hookwright_protocol::{EventKind, MatcherSubject, translate};

use super::rule::RULE;
use crate::hosts::Matcher;
use crate::model::{Finding, Hook, LauncherNeeds, Owner, Repair, RepairAction, Severity};
use crate::port::selector::Selector;
use crate::rules::context::{AnalysedHook, RuleContext};

/// The sources of a session that the hook is for, where the host ignores its matcher. Empty for all.
pub(super) fn sources(analysed: AnalysedHook, written: &Hook) -> Vec<String> {
    let Some(event) = written
        .known_event()
        .filter(|it| it.kind == EventKind::SessionStart)
    else {
        return Vec::new();
    };
    let matcher = analysed
        .context
        .for_author_host()
        .host
        .matcher_at(written.matcher_text(), event);
    match event.matcher_subject {
        MatcherSubject::OneOf(all) if !all.iter().all(|source| matcher.matches(source)) => {
            let chosen = all.iter().filter(|source| matcher.matches(source));
            chosen.map(|source| source.to_string()).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn check(
    context: &RuleContext,
    analysed: AnalysedHook,
    written: &Hook,
) -> Option<Finding> {
    let hook = analysed.hook;
    let (node, text) = (hook.matcher.as_ref()?, hook.matcher_text());
    let event = hook
        .known_event()
        .filter(|it| it.matcher_subject == MatcherSubject::Tool)?;
    let own = context.host.matcher_at(text, event);
    if !matches!(own, Matcher::Pattern(_)) {
        return None;
    }
    let author_host = context.for_author_host().host;
    let selector = Selector::map(
        author_host,
        written.known_event()?,
        &[text],
        context.host,
        event,
    )
    .ok()?;
    selector.matcher.as_ref()?;
    let missed = missed_names(context, &selector, &own, text);
    let first = missed.first()?;
    let message = format!(
        "The matcher `{text}` is written for Claude Code. On {} it misses the calls of `{first}`.",
        context.host.display_name()
    );
    let wider = format!("{text}|{}", missed.join("|"));
    let misses_all = !context.host.tools().iter().any(|tool| own.matches(tool));
    let finding = Finding::for_hook(&RULE, hook, hook.location(&node.span), message)
        .with_cause("its matcher misses some calls")
        .with_advice(format!("For that host, match `{wider}`."))
        .cap_severity_if(Severity::Warning, !misses_all);
    // Once all its hooks are translated, the group can understand the calls that it is to get.
    if !is_translated_group(context, hook) {
        return Some(finding);
    }
    let edit = RepairAction::EditDocument(
        hook.document().clone(),
        vec![hook.document().replace(node, wider)],
    );
    let mut actions = vec![edit];
    if !selector.only.is_empty() {
        actions.push(RepairAction::Wrap(LauncherNeeds {
            only: selector.only,
            ..LauncherNeeds::default()
        }));
    }
    Some(finding.with_repair(Some(Repair {
        is_precaution: true,
        ..actions.into()
    })))
}

/// The host's names and patterns for what Claude Code would match, and its own matcher does not.
fn missed_names(
    context: &RuleContext,
    selector: &Selector,
    own: &Matcher,
    text: &str,
) -> Vec<String> {
    let spec = context.host.spec();
    let patch_tool = translate::patch_tool(context.host.name());
    let mut missed = Vec::new();
    for name in &selector.tools {
        let mut by_alias = spec.tools.aliases.iter().filter(|(alias, _)| alias == name);
        // A hook for writes alone is to get patches, and not the host's other tool for edits.
        let tool = match by_alias.find(|(_, tool)| Some(*tool) == patch_tool) {
            Some((_, tool)) => tool,
            None => name,
        };
        if !own.matches(tool) {
            missed.push(tool.to_string());
        }
    }
    let patterns = selector
        .mcp_patterns
        .iter()
        .filter(|part| !text.contains(*part));
    missed.extend(patterns.cloned());
    missed
}

/// Only a plugin's installed copy is read by this host alone.
fn is_translated_group(context: &RuleContext, hook: &Hook) -> bool {
    let span = |hook: &Hook| hook.matcher.as_ref().map(|node| node.span.clone());
    let hooks = context.inventory.hooks.iter();
    let mut group =
        hooks.filter(|other| Rc::ptr_eq(&other.file, &hook.file) && span(other) == span(hook));
    hook.plugin().is_some()
        && hook.file.owner == Owner::Machine
        && group.all(|it| it.is_translated())
}
