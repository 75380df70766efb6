//! A step that cannot start, where another step of the hook does the job in its place.
//!
//! Only one step can read the payload. Once the first is repaired it takes it, and the other, with no input, allows.
//! So the first is left as it is.

use foldhash::HashSet;
use hookwright_protocol::program_name;

use super::{AnalysedHook, AnalysedStep};
use crate::analysis::Step;
use crate::model::{Finding, Severity};

/// `findings` are those of this hook that say why one of its steps does not start.
pub(super) fn withhold_unsafe_repairs(run: AnalysedHook, findings: &mut [&mut Finding]) {
    let errors = findings.iter().filter(|finding| finding.is_error());
    let broken: HashSet<usize> = errors.filter_map(|finding| finding.step).collect();
    for finding in findings {
        let Some(index) = finding.step else { continue };
        let obstacle = if let Some((step, fallback)) = working_fallback(run, index, &broken) {
            if script_or_program_name(step) == script_or_program_name(fallback) {
                finding.severity = finding.severity.min(Severity::Warning);
                finding.message += " The command after `||` runs in its place.";
            }
            "the command after `||` would then run after each refusal, with no input, and allow"
        } else if would_consume_later_steps_input(run, index, &broken) {
            "it would then use up the input, which a later command of the hook reads today"
        } else {
            continue;
        };
        if run.can_block() && !finding.repairs.is_empty() {
            finding.repairs.clear();
            finding.obstacle = Some(obstacle.into());
        }
    }
}

/// The step, the one that runs its script, and so on.
fn with_callers(run: AnalysedHook<'_>, index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), move |index| run.analysis.steps[*index].parent)
}

/// The step, or a caller of it, with a command after its `||` that is sound and may decide.
fn working_fallback<'a>(
    run: AnalysedHook<'a>,
    index: usize,
    broken: &HashSet<usize>,
) -> Option<(&'a Step, &'a Step)> {
    let is_sound = |at: &AnalysedStep| {
        !broken
            .iter()
            .any(|it| with_callers(run, *it).any(|it| it == at.index()))
    };
    with_callers(run, index).find_map(|index| {
        let at = AnalysedStep {
            analysed_hook: run,
            step: &run.analysis.steps[index],
        };
        let mut fallbacks = std::iter::successors(at.fallback(), AnalysedStep::fallback);
        Some((
            at.step,
            fallbacks
                .find(|it| is_real_alternative(at.step, it.step) && is_sound(it))?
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

/// Whether the first step to read the payload is one that this repair wakes, and a sound one reads it later.
fn would_consume_later_steps_input(
    run: AnalysedHook,
    index: usize,
    broken: &HashSet<usize>,
) -> bool {
    let steps = &run.analysis.steps;
    let missing = steps[index]
        .program
        .as_ref()
        .filter(|program| program.presence.is_fault());
    let is_woken = |other: usize| {
        let program = steps[other].program.as_ref();
        with_callers(run, other).any(|caller| caller == index)
            || missing
                .zip(program)
                .is_some_and(|(missing, program)| missing.name == program.name)
    };
    let is_sound = |other: usize| {
        is_program_available(&steps[other])
            && !with_callers(run, other).any(|it| broken.contains(&it))
    };
    let mut readers = (0..steps.len()).filter(|other| steps[*other].reads_payload());
    readers
        .next()
        .is_some_and(|first| is_woken(first) && steps[first].flow.always_runs)
        && readers.any(|later| !is_woken(later) && is_sound(later) && steps[later].flow.always_runs)
}

fn is_program_available(step: &Step) -> bool {
    step.program
        .as_ref()
        .is_none_or(|program| !program.presence.is_fault())
}

/// The file name of the script or program.
fn script_or_program_name(step: &Step) -> String {
    match &step.script {
        Some(script) => script.name(),
        None => program_name(step.name()).into_owned(),
    }
}
