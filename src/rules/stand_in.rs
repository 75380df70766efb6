//! A step that cannot start, where another step of the hook does the job in its place.
//!
//! Only one step can read the payload. Once the first is repaired it takes it, and the other, with no input, allows.
//! So the first is left as it is.

use foldhash::HashSet;
use hookwright_run::machine::base_name;

use super::{At, Run};
use crate::finding::{Finding, Severity};
use crate::trace::Step;

/// `findings` are those of this hook that say why one of its steps does not start.
pub(super) fn spare(run: Run, findings: &mut [&mut Finding]) {
    let errors = findings.iter().filter(|finding| finding.is_error());
    let broken: HashSet<usize> = errors.filter_map(|finding| finding.step).collect();
    for finding in findings {
        let Some(index) = finding.step else { continue };
        let obstacle = if let Some((step, fallback)) = working_fallback(run, index, &broken) {
            if name_of(step) == name_of(fallback) {
                finding.severity = finding.severity.min(Severity::Warning);
                finding.message += " The command after `||` runs in its place.";
            }
            "the command after `||` would then run after each refusal, with no input, and allow"
        } else if starves_later_step(run, index, &broken) {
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
fn with_callers(run: Run<'_>, index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), move |index| run.trace.steps[*index].parent)
}

/// The step, or a caller of it, with a command after its `||` that is sound and may decide.
fn working_fallback<'a>(
    run: Run<'a>,
    index: usize,
    broken: &HashSet<usize>,
) -> Option<(&'a Step, &'a Step)> {
    let is_sound = |at: &At| {
        !broken
            .iter()
            .any(|it| with_callers(run, *it).any(|it| it == at.index()))
    };
    with_callers(run, index).find_map(|index| {
        let at = At {
            run,
            step: &run.trace.steps[index],
        };
        let mut fallbacks = std::iter::successors(at.fallback(), At::fallback);
        Some((
            at.step,
            fallbacks
                .find(|it| may_decide(at.step, it.step) && is_sound(it))?
                .step,
        ))
    })
}

/// Whether a fallback is another way to do the job, and does not merely report the failure.
fn may_decide(step: &Step, fallback: &Step) -> bool {
    let runs_code = match &fallback.script {
        Some(script) => script.bytes.is_some(),
        None => {
            fallback.runtime().is_some()
                || fallback.inline.is_some()
                || name_of(fallback) == name_of(step)
        }
    };
    has_program(fallback) && runs_code
}

/// Whether the first step to read the payload is one that this repair wakes, and a sound one reads it later.
fn starves_later_step(run: Run, index: usize, broken: &HashSet<usize>) -> bool {
    let steps = &run.trace.steps;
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
        has_program(&steps[other]) && !with_callers(run, other).any(|it| broken.contains(&it))
    };
    let mut readers = (0..steps.len()).filter(|other| steps[*other].reads_payload());
    readers
        .next()
        .is_some_and(|first| is_woken(first) && steps[first].flow.is_certain)
        && readers.any(|later| !is_woken(later) && is_sound(later) && steps[later].flow.is_certain)
}

fn has_program(step: &Step) -> bool {
    step.program
        .as_ref()
        .is_none_or(|program| !program.presence.is_fault())
}

/// The file name of the script or program.
fn name_of(step: &Step) -> String {
    match &step.script {
        Some(script) => script.name(),
        None => base_name(step.name()).into_owned(),
    }
}
