//! Recognises `python3 x || python x`: one call, tried under several names for its interpreter.

use crate::analysis::Step;
use crate::rules::context::AnalysedStep;

pub fn is_in_chain(analysed: AnalysedStep) -> bool {
    has_previous_in_chain(analysed) || next_in_chain(analysed).is_some()
}

pub fn has_previous_in_chain(analysed: AnalysedStep) -> bool {
    analysed
        .step
        .fallback_of
        .is_some_and(|before| is_same_invocation(&analysed.analysis.steps[before], analysed.step))
}

pub fn next_in_chain(analysed: AnalysedStep) -> Option<AnalysedStep> {
    analysed.step.runtime()?;
    analysed
        .fallback()
        .filter(|next| is_same_invocation(analysed.step, next.step))
}

/// The same code and arguments, given to another name for the same interpreter.
fn is_same_invocation(one: &Step, other: &Step) -> bool {
    fn operands(step: &Step) -> Vec<&str> {
        let words = step
            .arguments
            .iter()
            .skip(1)
            .map(|argument| step.text.slice(&argument.word.span));
        words.skip_while(|word| *word == "-3").collect()
    }
    let is_named = |step: &Step| {
        step.program
            .as_ref()
            .is_some_and(|program| !program.is_shebang)
    };
    let runs_code = one.runtime().is_some()
        && is_named(one)
        && is_named(other)
        && !one.has_argument("--version");
    runs_code && one.runtime() == other.runtime() && operands(one) == operands(other)
}
