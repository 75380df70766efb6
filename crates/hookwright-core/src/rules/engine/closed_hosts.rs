//! Repairs on a host that takes a hook's failure for a refusal, and so locks its user out.

use crate::model::{Finding, RepairAction};
use crate::rules::context::AnalysedHook;
use crate::rules::impact::refusal::{Refusal, refusal};

/// A guard that cannot start is left blocking, since silencing it would let every call through. A hook that never
/// refuses has nothing to protect.
pub(super) fn silence_only_harmless_hook(
    analysed_hook: AnalysedHook,
    findings: &mut [&mut Finding],
) {
    let (hook, analysis) = (analysed_hook.hook, analysed_hook.analysis);
    if !hook.host_fails_closed() {
        return;
    }
    let exits_with_error = analysis.behaviour.texts.iter().any(|(.., text)| {
        ["exit 1", "exit(1)", "exitCode"]
            .iter()
            .any(|code| text.contains(code))
    });
    if exits_with_error
        || refusal(analysed_hook.context, hook, Some(analysis), &[]) != Refusal::Never
    {
        for finding in findings {
            finding.repairs.retain(|repair| !repair.only_silences);
        }
        return;
    }
    let repairs = findings.iter_mut().flat_map(|finding| &mut finding.repairs);
    for action in repairs
        .filter(|it| it.only_silences)
        .flat_map(|it| &mut it.actions)
    {
        if let RepairAction::Wrap(needs) = action {
            needs.passes_on_failure = true;
        }
    }
}
