//! One hook, registered in two places that both run.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::{AnalysedHook, RuleContext, rule};
use crate::model::{ConfigFaultKind, Finding, LoadState, SourceKind, Unattended};

rule! {
    id: "duplicate-hook",
    severity: Warning,
    summary: "The same hook is registered twice, and runs twice",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings =
        scene.config_fault_findings(&RULE, ConfigFaultKind::RepeatedFile, RULE.severity);
    let mut firsts = scene.first_hooks.borrow_mut();
    let is_always_on = |run: &AnalysedHook| {
        run.hook.load_state == LoadState::Loaded
            && !matches!(
                run.hook.file.hook_source.kind,
                SourceKind::Skill | SourceKind::Agent
            )
    };
    for run in scene.analysed_hooks().filter(is_always_on) {
        let (hook, Some(words)) = (run.hook, resolved_words(run)) else {
            continue;
        };
        let key = firsts.hasher().hash_one((
            &hook.event,
            hook.matcher_text(),
            hook.handler.get_str("if"),
            words,
        ));
        let first = firsts.entry(key).or_insert_with(|| hook.clone());
        if !Rc::ptr_eq(first, hook) && !scene.host.deduplicates(first, hook) {
            let message = format!(
                "This hook is also in {}, so it runs twice.",
                first.file.hook_source.display_name()
            );
            let finding =
                run.command_finding(&RULE, &(0..run.analysis.command.text.len()), message);
            findings.push(finding.with_advice("Remove one of the two."));
        }
    }
    findings
}

/// What the command comes to once its variables are filled in, if all of that is known.
fn resolved_words<'a>(run: AnalysedHook<'a>) -> Option<Vec<&'a str>> {
    let steps = run
        .steps()
        .filter(|at| at.is_in_command())
        .map(|at| at.step);
    let words = steps.flat_map(|step| {
        step.arguments
            .iter()
            .chain(step.redirects.iter().map(|(_, target)| target))
    });
    let words: Vec<_> = words.map(|word| word.text()).collect::<Option<_>>()?;
    let has_assignment = run
        .steps()
        .any(|at| at.is_in_command() && at.step.span.start != at.first_word_span().start);
    (!words.is_empty() && !has_assignment).then_some(words)
}
