//! One hook, registered in two places that both run.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use crate::model::{ConfigFaultKind, Finding, LoadState, SourceKind, Unattended};

rule! {
    id: "duplicate-hook",
    severity: Warning,
    summary: "The same hook is registered twice, and runs twice",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings =
        context.config_fault_findings(&RULE, ConfigFaultKind::RepeatedFile, RULE.severity);
    let mut firsts = context.across_batches.first_hooks.borrow_mut();
    let is_always_on = |analysed_hook: &AnalysedHook| {
        analysed_hook.hook.load_state == LoadState::Loaded
            && !matches!(
                analysed_hook.hook.file.hook_source.kind,
                SourceKind::Skill | SourceKind::Agent
            )
    };
    for analysed_hook in context.analysed_hooks().filter(is_always_on) {
        let hook = analysed_hook.hook;
        let Some(words) = resolved_words(analysed_hook) else {
            continue;
        };
        let key =
            firsts
                .hasher()
                .hash_one((&hook.event, hook.matcher_text(), hook.condition(), words));
        let first = firsts.entry(key).or_insert_with(|| hook.clone());
        if !Rc::ptr_eq(first, hook) && !context.host.deduplicates(first, hook) {
            let message = format!(
                "This hook is also in {}, so it runs twice.",
                first.file.hook_source.display_name()
            );
            let finding = analysed_hook.command_finding(
                &RULE,
                &(0..analysed_hook.analysis.command.text.len()),
                message,
            );
            findings.push(finding.with_advice("Remove one of the two."));
        }
    }
    findings
}

/// What the command comes to once its variables are filled in, if all of that is known.
fn resolved_words<'a>(analysed_hook: AnalysedHook<'a>) -> Option<Vec<&'a str>> {
    let steps = analysed_hook
        .steps()
        .filter(|analysed| analysed.is_in_command())
        .map(|analysed| analysed.step);
    let words = steps.flat_map(|step| {
        step.arguments
            .iter()
            .chain(step.redirects.iter().map(|(_, target)| target))
    });
    let words: Vec<_> = words.map(|word| word.text()).collect::<Option<_>>()?;
    let has_assignment = analysed_hook.steps().any(|analysed| {
        analysed.is_in_command() && analysed.step.span.start != analysed.first_word_span().start
    });
    (!words.is_empty() && !has_assignment).then_some(words)
}
