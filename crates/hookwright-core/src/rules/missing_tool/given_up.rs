//! A wrapper that looks for a runtime, finds none, and ends as if all were well.

use hookwright_protocol::Runtime;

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
    let target = analysed_hook.context.target;
    let has_other_name =
        Runtime::from_program(runtime).is_some_and(|runtime| target.has_runtime(runtime));
    let advice = match target.program_status(runtime, None) {
        ProgramStatus::OffPath(path) => format!("It is installed as {}.", path.display()),
        _ if has_other_name => "It is installed under another name.".into(),
        _ => return Some(analysed_hook.advise_install(finding, runtime)),
    };
    let finding = finding.with_advice(format!(
        "{advice} hookwright's launcher finds it at each start."
    ));
    Some(finding.with_repair(Some(LauncherNeeds::find(runtime))))
}
