//! `python3 g.py || python g.py`: a refusal is taken for a missing interpreter.

use hookwright_run::entry::Supply;

use super::dead_interpreter::{supplied, usual_name};
use super::lost_exit_code::can_refuse;
use super::{At, Scene, rule};
use crate::document::Splice;
use crate::finding::{Action, Finding, Repair, Severity, Wanted};
use crate::trace::Step;

rule!("fallback-chain", Error, "`python3 x || python x` runs the hook again after it has said no");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let firsts = scene.steps().filter(|at| !follows(*at) && next(*at).is_some());
    firsts
        .filter_map(|first| of_chain(&std::iter::successors(Some(first), |at| next(*at)).collect::<Vec<_>>()))
        .collect()
}

pub(super) fn is_link(at: At) -> bool {
    follows(at) || next(at).is_some()
}

fn follows(at: At) -> bool {
    at.step.fallback_of.is_some_and(|before| is_same_job(&at.trace.steps[before], at.step))
}

fn next(at: At) -> Option<At> {
    at.step.runtime()?;
    at.fallback().filter(|next| is_same_job(at.step, next.step))
}

/// The same code and arguments, given to another name for the same interpreter.
fn is_same_job(one: &Step, other: &Step) -> bool {
    fn operands(step: &Step) -> Vec<&str> {
        let words = step.arguments.iter().skip(1).map(|argument| step.text.slice(&argument.word.span));
        words.skip_while(|word| *word == "-3").collect()
    }
    let is_named = |step: &Step| step.program.as_ref().is_some_and(|program| !program.is_shebang);
    let is_job =
        one.runtime().is_some() && is_named(one) && is_named(other) && !one.has_argument("--version");
    is_job && one.runtime() == other.runtime() && operands(one) == operands(other)
}

fn of_chain(chain: &[At]) -> Option<Finding> {
    let (last, earlier) = chain.split_last()?;
    let (first, runtime) = (chain[0], last.step.runtime()?);
    let is_supplied =
        first.hook.wrapper().is_some_and(|it| it.entry.options.supply.contains(&Supply::Python3));
    let works = |at: &At| {
        let is_shimmed = is_supplied && matches!(at.step.name(), "python3" | "python");
        is_shimmed || at.step.program.as_ref().is_some_and(|program| !program.presence.is_fault())
    };
    let (span, name) = (first.step.span.start..last.step.span.end, usual_name(runtime));
    let is_dead = !chain.iter().any(works);
    // What a script does with a helper's exit code is its own affair, as long as one of the names works.
    if first.step.text.is_script() && first.step.script.is_none() && !is_dead {
        return None;
    }
    let message = if is_dead && first.is_for_author() {
        format!("On many machines none of the names that this hook tries for {} works.", runtime.title())
    } else if is_dead {
        format!("None of the names that this hook tries for {} works here.", runtime.title())
    } else {
        "When the first command says no, the second runs as well. It gets no input, so the refusal is lost."
            .into()
    };
    let finding = first.finding(&RULE, &span, message);
    if is_dead && !first.site.machine.has_runtime(runtime) {
        let silence = chain.len() == first.steps().filter(At::is_in_command).count();
        return Some(
            first.advise_install(finding, name).repair(silence.then(|| Repair::silence(Wanted::needs(name)))),
        );
    }
    // An author is told of an error only where the script can be seen to say no.
    let source = first.step.script.as_ref().and_then(|script| script.bytes.as_deref());
    let may_refuse = first.can_block() && (!first.is_for_author() || source.is_some_and(can_refuse));
    let bites = (is_dead && !first.site.machine.may_differ()) || (may_refuse && earlier.iter().any(works));
    let advice = format!("Run it once, with `{name}`. hookwright's launcher makes that name work.");
    let repair = keep_last(first, *last, name).map(|edit| vec![edit, Action::Launch(supplied(name))]);
    Some(finding.advise(advice).only(Severity::Warning, !bites).repair(repair))
}

/// The last alternative is the one whose complaints the author left visible.
fn keep_last(first: At, last: At, name: &str) -> Option<Action> {
    let selector = last.step.arguments.get(1).filter(|word| word.text() == Some("-3"));
    let program = last.first_word().start..selector.map_or(last.first_word().end, |word| word.word.span.end);
    let before_program = last.step.text.slice(&(last.step.span.start..program.start));
    first.edit([Splice::replace(first.step.span.start..program.end, format!("{before_program}{name}"))])
}
