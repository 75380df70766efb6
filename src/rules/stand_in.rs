//! `A || B`, where A cannot start and B does the job.
//!
//! Once A is repaired it reads the payload, and when it refuses, B runs as well, with no input, and allows. So A is left.

use foldhash::HashSet;

use super::{At, Run};
use crate::finding::{Finding, Severity};
use crate::trace::Step;

/// `findings` are those of this hook that say why one of its steps does not start.
pub(super) fn spare(run: Run, findings: &mut [&mut Finding]) {
    let with_callers =
        |index: usize| std::iter::successors(Some(index), |index| run.trace.steps[*index].parent);
    let errors = findings.iter().filter(|finding| finding.is_error()).filter_map(|finding| finding.step);
    let broken: HashSet<usize> = errors.flat_map(with_callers).collect();
    for finding in findings {
        let mut callers = finding.step.into_iter().flat_map(with_callers);
        let Some((step, stand_in)) = callers.find_map(|index| {
            let at = At { run, step: &run.trace.steps[index] };
            let mut fallbacks = std::iter::successors(at.fallback(), At::fallback);
            let stand_in =
                fallbacks.find(|it| !broken.contains(&it.index()) && may_decide(at.step, it.step))?;
            Some((at.step, stand_in.step))
        }) else {
            continue;
        };
        if name_of(step) == name_of(stand_in) {
            finding.severity = finding.severity.min(Severity::Warning);
            finding.message += " The command after `||` runs in its place.";
        }
        if run.can_block() && !finding.repairs.is_empty() {
            finding.repairs.clear();
            finding.obstacle = Some(
                "the command after `||` would then run after each refusal, with no input, and allow".into(),
            );
        }
    }
}

/// Whether a fallback is another way to do the job, and does not merely report the failure.
fn may_decide(step: &Step, fallback: &Step) -> bool {
    let starts = fallback.program.as_ref().is_none_or(|program| !program.presence.is_fault());
    let runs_code = match &fallback.script {
        Some(script) => script.bytes.is_some(),
        None => {
            fallback.runtime().is_some() || fallback.inline.is_some() || name_of(fallback) == name_of(step)
        }
    };
    starts && runs_code
}

/// The file name of the script or program.
fn name_of(step: &Step) -> String {
    match &step.script {
        Some(script) => script.name(),
        None => hookwright_run::machine::base_name(step.name()).into_owned(),
    }
}
