//! A program that the terminal finds and the host may not.

use std::rc::Rc;

use crate::model::{Finding, Hook, LauncherNeeds, Repair, Rule, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::target::ProgramStatus;

/// Warns of each program that is on PATH only through a version manager. A host that is started from a terminal finds
/// it, so this is no error. It is repaired all the same, since the launcher changes nothing where the program is found.
pub fn check_version_managers(rule: &'static Rule, analysed_hook: AnalysedHook) -> Vec<Finding> {
    let context = analysed_hook.context;
    let mut names = Vec::new();
    let mut findings = Vec::new();
    for (index, analysed) in analysed_hook.steps().enumerate() {
        let Some(program) = &analysed.step.program else {
            continue;
        };
        let name = &program.name;
        if program.status != ProgramStatus::Works
            || names.contains(&name)
            || !context.target.is_only_in_terminal(name)
            || has_other_program_as_fallback(analysed, index)
        {
            continue;
        }
        names.push(name);
        let message = format!(
            "This hook runs `{name}`, which only a version manager puts on your terminal's PATH. {} does not find it when it is started from a desktop icon or an editor.",
            context.host.display_name()
        );
        let repair = Repair {
            is_precaution: true,
            ..LauncherNeeds::find(name).into()
        };
        findings.push(
            analysed
                .finding(rule, analysed.first_word_span(), message)
                .with_cause(format!("{name} is only on your terminal's PATH"))
                .with_advice("hookwright's launcher finds it at each start.")
                .cap_severity(Severity::Warning)
                .with_repair(Some(repair)),
        );
    }
    findings
}

/// Such a fallback decides where the program is not found, and would overrule the program's refusal where it is.
fn has_other_program_as_fallback(analysed: AnalysedStep, index: usize) -> bool {
    let mut steps = analysed.analysis.steps.iter();
    steps.any(|step| step.fallback_of == Some(index) && step.program.is_some())
}

/// The finding for a program that is installed, and that the host's records say was not found.
pub fn not_found_by_host(rule: &'static Rule, hook: &Rc<Hook>, name: &str) -> Option<Finding> {
    let needs = LauncherNeeds::find(name);
    if hook
        .wrapper()
        .is_some_and(|wrapper| needs.is_met_by(&wrapper.wrapped))
    {
        return None;
    }
    let host = hook.host.spec().display_name;
    let message = format!(
        "{host} recorded that this hook did not find `{name}`. It is installed, but not on the PATH that {host} has."
    );
    let location = hook.location(&hook.command.as_ref()?.node.span);
    let finding = Finding::for_hook(rule, hook, location, message)
        .with_cause(format!("{name} is only on your terminal's PATH"))
        .with_advice("hookwright's launcher finds it at each start.")
        .with_repair(Some(needs));
    Some(Finding {
        systems: vec![hookwright_protocol::Os::CURRENT.as_str()],
        ..finding
    })
}
