//! One hook, registered in two places that both run.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::{Run, Scene, rule};
use crate::finding::Finding;
use crate::hook::{DefectKind, Loading, Origin};

rule!(
    "duplicate-hook",
    Warning,
    "The same hook is registered twice, and runs twice"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = scene.defects(&RULE, DefectKind::RepeatedFile, RULE.severity);
    let mut firsts = scene.first_hooks.borrow_mut();
    let is_always_on = |run: &Run| {
        run.hook.loading == Loading::Loaded
            && !matches!(run.hook.source.holder.origin, Origin::Skill | Origin::Agent)
    };
    for run in scene.runs().filter(is_always_on) {
        let (hook, Some(words)) = (run.hook, resolved_words(run)) else {
            continue;
        };
        let key = firsts.hasher().hash_one((
            &hook.event,
            hook.matcher_text(),
            hook.handler.text("if"),
            words,
        ));
        let first = firsts.entry(key).or_insert_with(|| hook.clone());
        if !Rc::ptr_eq(first, hook) && !scene.host.are_twins(first, hook) {
            let message = format!(
                "This hook is also in {}, so it runs twice.",
                first.source.holder.title()
            );
            let finding = run.of_command(&RULE, &(0..run.trace.command.text.len()), message);
            findings.push(finding.advise("Remove one of the two."));
        }
    }
    findings
}

/// What the command comes to once its variables are filled in, if all of that is known.
fn resolved_words<'a>(run: Run<'a>) -> Option<Vec<&'a str>> {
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
        .any(|at| at.is_in_command() && at.step.span.start != at.first_word().start);
    (!words.is_empty() && !has_assignment).then_some(words)
}
