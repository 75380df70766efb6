//! Runs all rules over a host's hooks, and does to their findings what holds for every rule.

mod closed_hosts;
pub(super) mod hook_code;
mod limit;
mod working_fallback;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::closed_hosts::silence_only_harmless_hook;
use self::hook_code::CodeCollector;
pub use self::hook_code::{HookCode, unread_code};
use self::limit::FindingLimit;
use self::working_fallback::withhold_unsafe_repairs;
use super::context::RuleContext;
use super::roster::ROSTER;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, LoadState, Repair, RepairAction, Severity, StartFailure};

/// What is wrong with a host's hooks on a machine, by file and position.
pub fn check(host_context: HostContext) -> Vec<Finding> {
    run_rules(host_context, |_| {})
}

/// The same findings, and the code of each hook that was analysed for them.
pub fn check_with_code(host_context: HostContext) -> (Vec<Finding>, Vec<HookCode>) {
    let mut collector = CodeCollector::default();
    let findings = run_rules(host_context, |context| {
        let truncated = context.truncated_hooks.iter().copied();
        let truncated: HashSet<_> = truncated.map(Rc::as_ptr).collect();
        for analysed in context.analysed_hooks() {
            let is_truncated = truncated.contains(&Rc::as_ptr(analysed.hook));
            collector.add(analysed.hook, analysed.analysis, is_truncated);
        }
    });
    (findings, collector.code)
}

fn run_rules(host_context: HostContext, mut after_batch: impl FnMut(&RuleContext)) -> Vec<Finding> {
    let mut context = RuleContext::new(host_context);
    let mut findings = Vec::new();
    let mut limit = FindingLimit::new();
    loop {
        check_batch(&context, &mut findings, &mut limit);
        after_batch(&context);
        if !context.next_batch() {
            break;
        }
    }
    findings.extend(limit.into_overflow_findings());
    for finding in &mut findings {
        downgrade_if_disabled(finding);
        downgrade_if_maybe_unread(host_context, finding);
        keep_foreign_entry(host_context, finding);
        add_blocking_note(host_context, finding);
        finding.systems = vec![host_context.target.name()];
    }
    findings.sort_by(|a, b| {
        (&a.hook_source.name, a.location.sort_key())
            .cmp(&(&b.hook_source.name, b.location.sort_key()))
    });
    findings
}

/// Adds to `findings` what is wrong with the hooks of the current batch.
fn check_batch(context: &RuleContext, findings: &mut Vec<Finding>, limit: &mut FindingLimit) {
    for (_, check) in ROSTER {
        let mut found = check(context);
        found.retain_mut(still_applies_with_launcher);
        limit.add(findings, found);
    }
    remove_duplicates(findings);
    let mut start_failures = HashMap::<_, Vec<_>>::default();
    for finding in findings {
        if finding.rule.start_failure != StartFailure::None
            && let Some(hook) = &finding.hook
        {
            start_failures
                .entry(Rc::as_ptr(hook))
                .or_default()
                .push(finding);
        }
    }
    for analysed_hook in context.analysed_hooks() {
        if let Some(own) = start_failures.get_mut(&Rc::as_ptr(analysed_hook.hook)) {
            withhold_unsafe_repairs(analysed_hook, own);
            silence_only_harmless_hook(analysed_hook, own);
        }
    }
}

/// Keeps the first of the findings that say the same about one place, for one hook.
fn remove_duplicates(findings: &mut Vec<Finding>) {
    let mut seen = HashSet::default();
    findings.retain(|finding| {
        seen.insert((
            finding.hook.as_ref().map(Rc::as_ptr),
            finding.location.file.clone().into_os_string(),
            finding.location.span.clone(),
            finding.message.clone(),
        ))
    });
}

/// Rules judge the author's command. Where its launcher already does what would repair it, the fault is gone or
/// silenced.
fn still_applies_with_launcher(finding: &mut Finding) -> bool {
    let Some(wrapper) = finding.hook.as_ref().and_then(|hook| hook.wrapper()) else {
        return true;
    };
    let is_met = |action: &RepairAction| matches!(action, RepairAction::Wrap(needs) if needs.is_met_by(&wrapper.wrapped));
    let Some(made) = finding
        .repairs
        .iter()
        .find(|repair| repair.actions.iter().all(is_met))
    else {
        return true;
    };
    if !made.only_silences {
        return false;
    }
    finding.is_silenced = true;
    finding.repairs.clear();
    true
}

/// Warns where the host reads a failed start, with its exit code above 1, as a refusal.
fn add_blocking_note(host_context: HostContext, finding: &mut Finding) {
    let can_block = |hook: &Rc<Hook>| {
        hook.load_state == LoadState::Loaded
            && host_context
                .host
                .event(&hook.event)
                .is_some_and(|event| event.can_block)
    };
    let hook = finding.hook.as_ref().filter(|hook| can_block(hook));
    let Some(hook) = hook.filter(|_| finding.is_error() && !finding.is_silenced) else {
        return;
    };
    let name = host_context.host.display_name();
    let failure = finding.rule.start_failure;
    if host_context.host.spec().blocks_on_start_failure && failure == StartFailure::Loud {
        finding.message +=
            &format!(" {name} can take that failure for a no, and block the action.");
    } else if hook.host_fails_closed() && hook.fails_closed() && failure != StartFailure::None {
        finding.message += &format!(" {name} denies each call for which a hook fails.");
    }
}

/// A fault in what the host may not read at all is no error, and is repaired only for the host that owns the file.
fn downgrade_if_maybe_unread(host_context: HostContext, finding: &mut Finding) {
    if host_context
        .inventory
        .only_may_read(&finding.hook_source, finding.declaring_file())
    {
        finding.severity = finding.severity.min(Severity::Warning);
        finding.repairs.clear();
        finding.is_conditional = true;
    }
}

/// Claude Code reads the same entry of its settings, so only a finding for Claude Code edits the author's text there.
/// `check` tries each fix on every host instead.
fn keep_foreign_entry(context: HostContext, finding: &mut Finding) {
    let Some(hook) = finding.hook.as_ref().filter(|hook| hook.plugin().is_none()) else {
        return;
    };
    let edits_text = |repair: &Repair| {
        let mut actions = repair.actions.iter();
        actions.any(|it| {
            matches!(
                it,
                RepairAction::EditCommand(_) | RepairAction::EditDocument(..)
            )
        })
    };
    if finding.repairs.iter().any(edits_text)
        && context.target.system().is_none()
        && context.host.is_foreign(hook, context.files)
    {
        finding.repairs.retain(|repair| !edits_text(repair));
        if finding.repairs.is_empty() {
            finding.obstacle =
                Some("Claude Code reads the same entry, and that edit is not for it".into());
        }
    }
}

/// What somebody has switched off harms nobody, and is not touched.
fn downgrade_if_disabled(finding: &mut Finding) {
    if finding.hook_source.is_disabled()
        || finding
            .hook
            .as_ref()
            .is_some_and(|hook| hook.load_state == LoadState::Disabled)
    {
        finding.severity = Severity::Note;
        finding.repairs.clear();
    }
}
