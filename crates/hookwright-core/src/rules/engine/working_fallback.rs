//! A step that cannot start, where another step of the hook does the job in its place.
//!
//! Only one step can read the payload. Once the first is repaired it takes it, and the other, with no input, allows.
//! So the first is left as it is.

use foldhash::HashSet;
use hookwright_protocol::program_name;

use crate::analysis::Step;
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};

/// `findings` are those of this hook that say why one of its steps does not start.
pub(super) fn withhold_unsafe_repairs(analysed_hook: AnalysedHook, findings: &mut [&mut Finding]) {
    let errors = findings.iter().filter(|finding| finding.is_error());
    let broken: HashSet<usize> = errors.filter_map(|finding| finding.step).collect();
    for finding in findings {
        let Some(index) = finding.step else { continue };
        let obstacle =
            if let Some((step, fallback)) = working_fallback(analysed_hook, index, &broken) {
                if script_or_program_name(step) == script_or_program_name(fallback) {
                    finding.severity = finding.severity.min(Severity::Warning);
                    finding.message += " The command after `||` runs in its place.";
                }
                "the command after `||` would then run after each refusal, with no input, and allow"
            } else if would_consume_later_steps_input(analysed_hook, index, &broken) {
                "it would then use up the input, which a later command of the hook reads today"
            } else {
                continue;
            };
        if analysed_hook.can_block() && !finding.repairs.is_empty() {
            finding.repairs.clear();
            finding.obstacle = Some(obstacle.into());
        }
    }
}

/// The step, the one that runs its script, and so on.
fn with_callers(analysed_hook: AnalysedHook<'_>, index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), move |index| {
        analysed_hook.analysis.steps[*index].parent
    })
}

/// The step, or a caller of it, with a command after its `||` that is sound and may decide.
fn working_fallback<'a>(
    analysed_hook: AnalysedHook<'a>,
    index: usize,
    broken: &HashSet<usize>,
) -> Option<(&'a Step, &'a Step)> {
    let is_sound = |analysed: &AnalysedStep| {
        !broken.iter().any(|index| {
            with_callers(analysed_hook, *index).any(|caller| caller == analysed.index())
        })
    };
    with_callers(analysed_hook, index).find_map(|index| {
        let analysed = AnalysedStep {
            analysed_hook,
            step: &analysed_hook.analysis.steps[index],
        };
        let mut fallbacks = std::iter::successors(analysed.fallback(), AnalysedStep::fallback);
        Some((
            analysed.step,
            fallbacks
                .find(|other| is_real_alternative(analysed.step, other.step) && is_sound(other))?
                .step,
        ))
    })
}

/// Whether a fallback is another way to do the job, and does not merely report the failure.
fn is_real_alternative(step: &Step, fallback: &Step) -> bool {
    let runs_code = match &fallback.script {
        Some(script) => script.bytes.is_some(),
        None => {
            fallback.runtime().is_some()
                || fallback.inline_code.is_some()
                || script_or_program_name(fallback) == script_or_program_name(step)
        }
    };
    is_program_available(fallback) && runs_code
}

/// Whether the first step to read the payload is one that only this repair lets start, and a sound one reads it later.
fn would_consume_later_steps_input(
    analysed_hook: AnalysedHook,
    index: usize,
    broken: &HashSet<usize>,
) -> bool {
    let steps = &analysed_hook.analysis.steps;
    let missing = steps[index]
        .program
        .as_ref()
        .filter(|program| program.status.is_fault());
    let starts_after_repair = |other: usize| {
        let is_same_program = missing.is_some_and(|missing| {
            steps[other]
                .program
                .as_ref()
                .is_some_and(|program| program.name == missing.name)
        });
        is_same_program || with_callers(analysed_hook, other).any(|caller| caller == index)
    };
    let is_sound = |other: usize| {
        is_program_available(&steps[other])
            && !with_callers(analysed_hook, other).any(|caller| broken.contains(&caller))
    };
    let mut readers = (0..steps.len()).filter(|other| steps[*other].reads_payload());
    readers
        .next()
        .is_some_and(|first| starts_after_repair(first) && steps[first].flow.always_runs)
        && readers.any(|later| {
            !starts_after_repair(later) && is_sound(later) && steps[later].flow.always_runs
        })
}

fn is_program_available(step: &Step) -> bool {
    step.program
        .as_ref()
        .is_none_or(|program| !program.status.is_fault())
}

/// The file name of the script or program.
fn script_or_program_name(step: &Step) -> String {
    match &step.script {
        Some(script) => script.name(),
        None => program_name(step.name()).into_owned(),
    }
}
