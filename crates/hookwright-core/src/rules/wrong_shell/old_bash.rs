//! What the bash of macOS is too old for.

use hookwright_protocol::Os;
use hookwright_syntax::shell::bash_3_alternative;

use super::rule::RULE;
use crate::analysis::behaviour::{Fact, FactKind};
use crate::analysis::{FailureEffect, ShellSource};
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, RuleContext};

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    if context.target.os() != Os::Macos {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let inner = analysed_hook.analysis.steps.iter().filter_map(|step| {
            step.inline_code
                .as_ref()
                .or_else(|| step.script.as_ref()?.text.as_ref())
        });
        let texts: Vec<_> = [&analysed_hook.analysis.command]
            .into_iter()
            .chain(inner)
            .filter(|text| text.is_posix())
            .collect();
        if !texts.iter().any(|text| text.text.contains("BASH_VERS")) {
            findings.extend(
                texts
                    .iter()
                    .flat_map(|text| check_text(analysed_hook, text)),
            );
            findings.extend(
                analysed_hook
                    .facts()
                    .filter_map(|fact| check_empty_array(analysed_hook, fact)),
            );
        }
    }
    findings
}

fn check_empty_array(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::ExpandsEmptyArray(name) = &fact.kind else {
        return None;
    };
    let message = format!(
        "The list `{name}` can be empty here. Under `set -u` that ends the script in bash 3.2, which macOS has."
    );
    let finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice(format!("Write ${{{name}[@]+\"${{{name}[@]}}\"}}."));
    Some(finding.cap_severity(Severity::Warning))
}

fn check_text(analysed_hook: AnalysedHook, text: &ShellSource) -> Vec<Finding> {
    let newer = text
        .parsed
        .bashisms
        .iter()
        .filter_map(|bashism| Some((bashism, bash_3_alternative(bashism)?)));
    let findings = newer.filter_map(|(bashism, instead)| {
        let steps = analysed_hook
            .analysis
            .steps
            .iter()
            .filter(|step| std::ptr::eq(&*step.text, text));
        let mut around = steps.filter(|step| {
            step.span.start <= bashism.span.start && bashism.span.start < step.span.end
        });
        let step = around.next();
        // `shopt -s globstar 2>/dev/null || true` is how a script does without.
        let is_caught = |failure| matches!(failure, FailureEffect::Masked | FailureEffect::Handled);
        let is_tried = bashism.what.starts_with("shopt")
            && step.is_some_and(|step| is_caught(step.flow.on_failure));
        let message = format!(
            "This uses {}, which needs bash 4 or later, but macOS has bash 3.2.",
            bashism.what
        );
        let finding = Finding::for_hook(
            &RULE,
            analysed_hook.hook,
            text.location(analysed_hook.hook, &bashism.span),
            message,
        )
        .with_advice(instead);
        // A function that this hook never calls does it no harm.
        let is_unreached = step.is_none() && !["|&", ";& in a case"].contains(&bashism.what);
        (!is_tried).then(|| finding.cap_severity_if(Severity::Warning, is_unreached))
    });
    findings.collect()
}
