//! `python3 g.py || python g.py`: a refusal is taken for a missing interpreter.

use hookwright_syntax::document::TextEdit;

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::exit_code::can_exit_2;
use super::shared::interpreter::usual_name;
use super::shared::interpreter_chain::{has_previous_in_chain, next_in_chain};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity, Unattended};

rule! {
    id: "fallback-chain",
    severity: Error,
    summary: "`python3 x || python x` runs the hook again after it has said no",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for first in context.steps() {
        if !has_previous_in_chain(first) && next_in_chain(first).is_some() {
            let chain: Vec<_> =
                std::iter::successors(Some(first), |analysed| next_in_chain(*analysed)).collect();
            findings.extend(check_chain(&chain));
        }
    }
    findings
}

fn check_chain(chain: &[AnalysedStep]) -> Option<Finding> {
    let (last, earlier) = chain.split_last()?;
    let first = chain[0];
    let runtime = last.step.runtime()?;
    let is_supplied = first
        .hook
        .wrapper()
        .is_some_and(|wrapper| wrapper.wrapped.options.finds_python());
    let works = |analysed: &AnalysedStep| {
        let is_shimmed = is_supplied && matches!(analysed.step.name(), "python3" | "python");
        is_shimmed
            || analysed
                .step
                .program
                .as_ref()
                .is_some_and(|program| !program.status.is_fault())
    };
    let span = first.step.span.start..last.step.span.end;
    let name = usual_name(runtime);
    let is_dead = !chain.iter().any(works);
    // What a script does with a helper's exit code is its own affair, as long as one of the names works.
    if first.step.text.is_in_script_file() && first.step.script.is_none() && !is_dead {
        return None;
    }
    // An author is told of a lost refusal only where the script can be seen to say no.
    let source = first
        .step
        .script
        .as_ref()
        .and_then(|script| script.bytes.as_deref());
    let may_refuse =
        first.can_block() && (!first.is_for_author() || source.is_some_and(can_exit_2));
    if !is_dead && first.is_for_author() && always_succeeds(first) {
        return None;
    }
    let message = if is_dead && first.is_for_author() {
        format!(
            "On many machines none of the names that this hook tries for {} works.",
            runtime.display_name()
        )
    } else if is_dead {
        format!(
            "None of the names that this hook tries for {} works here.",
            runtime.display_name()
        )
    } else if !may_refuse {
        "When the first command fails, the second runs as well, and gets no input.".into()
    } else {
        "When the first command says no, the second runs as well. It gets no input, so the refusal is lost."
            .into()
    };
    let finding = first.finding(&RULE, &span, message);
    if is_dead && !first.context.target.has_runtime(runtime) {
        return Some(first.advise_install(finding, name).with_repair(
            first.silencing_repair_for_chain(chain.len(), LauncherNeeds::needs(name)),
        ));
    }
    let is_certain = (is_dead && !first.context.target.is_approximate())
        || (may_refuse && earlier.iter().any(works));
    let advice = format!("Run it once, with `{name}`. hookwright's launcher makes that name work.");
    let repair = collapse_chain_repair(first, *last, name)
        .map(|edit| vec![edit, RepairAction::Wrap(LauncherNeeds::find(name))]);
    let finding = if is_dead {
        finding.with_cause(format!("{name} does not start"))
    } else {
        finding
    };
    Some(
        finding
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, !is_certain)
            .with_repair(repair),
    )
}

/// Whether all of the script was read, and it has no way to end but with 0.
fn always_succeeds(analysed: AnalysedStep) -> bool {
    let behaviour = analysed.behaviour();
    analysed
        .step
        .script
        .as_ref()
        .is_some_and(|script| script.bytes.is_some())
        && !behaviour.is_partial
        && behaviour
            .endings
            .iter()
            .all(|ending| ending.code == Some(0))
}

/// Keeps only the last alternative, under `name`. It is the one whose error messages the author left visible.
fn collapse_chain_repair(
    first: AnalysedStep,
    last: AnalysedStep,
    name: &str,
) -> Option<RepairAction> {
    let selector = last
        .step
        .arguments
        .get(1)
        .filter(|word| word.text() == Some("-3"));
    let program = last.first_word_span().start
        ..selector.map_or(last.first_word_span().end, |word| word.word.span.end);
    let before_program = last.step.text.slice(&(last.step.span.start..program.start));
    first.edit_action([TextEdit::replace(
        first.step.span.start..program.end,
        format!("{before_program}{name}"),
    )])
}
