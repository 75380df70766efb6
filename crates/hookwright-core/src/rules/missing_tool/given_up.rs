//! A wrapper that looks for a runtime, finds none, and ends as if all were well.

use super::rule::RULE;
use crate::analysis::behaviour::FactKind;
use crate::model::{Finding, LauncherNeeds};
use crate::rules::context::{AnalysedHook, RuleContext};
use crate::target::ProgramStatus;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    context.analysed_hooks().filter_map(check_hook).collect()
}

fn check_hook(analysed_hook: AnalysedHook) -> Option<Finding> {
    let (fact, runtime) = analysed_hook.facts().find_map(|fact| match &fact.kind {
        FactKind::GivesUpWithout(runtime) => Some((fact, runtime)),
        _ => None,
    })?;
    let behaviour = analysed_hook.behaviour();
    let answers = behaviour
        .endings
        .iter()
        .any(|ending| ending.code == Some(2));
    let has_other_work = behaviour.facts.iter().any(|other| {
        matches!(
            other.kind,
            FactKind::ReadsField { .. } | FactKind::Opens { writes: true, .. }
        ) && other.place.span.start > fact.place.span.end
    });
    if answers || has_other_work {
        return None;
    }
    let finding = analysed_hook.finding_at(
        &RULE,
        &fact.place,
        format!(
            "This hook looks for `{runtime}`, does not find it, and ends without doing its job."
        ),
    );
    Some(
        match analysed_hook.context.target.program_status(runtime, None) {
            ProgramStatus::OffPath(path) => finding
                .with_advice(format!(
                    "It is installed as {}. hookwright's launcher finds it at each start.",
                    path.display()
                ))
                .with_repair(Some(LauncherNeeds::find(runtime))),
            _ => analysed_hook.advise_install(finding, runtime),
        },
    )
}
