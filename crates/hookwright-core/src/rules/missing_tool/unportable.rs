//! An option that a system's own tool lacks.

use hookwright_protocol::Os;

use super::rule::RULE;
use crate::analysis::{Argument, FailureEffect};
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedStep, RuleContext};
use crate::target::{ProgramStatus, find_unsupported_option};

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    context.steps().filter_map(check_tool_option).collect()
}

fn check_tool_option(analysed: AnalysedStep) -> Option<Finding> {
    let step = analysed.step;
    let os = analysed.context.target.os();
    let program = step
        .program
        .as_ref()
        .filter(|program| program.status == ProgramStatus::Works)?;
    let refused = find_unsupported_option(
        os,
        &step
            .arguments
            .iter()
            .map(Argument::text)
            .collect::<Vec<_>>(),
    )?;
    let asks_for_system = !step.flow.always_runs
        && ["uname", "OSTYPE"]
            .iter()
            .any(|word| step.text.text.contains(word));
    if asks_for_system
        || step.flow.on_failure == FailureEffect::Handled
        || step.fallback_of.is_some()
        || has_variant_for_other_os(analysed)
    {
        return None;
    }
    let option = &step.arguments[refused.argument];
    let (own, other) = if os == Os::Macos {
        ("BSD", "GNU")
    } else {
        ("GNU", "BSD")
    };
    let message = format!(
        "`{0} {1}` is written for the {other} {0}, and fails with the {own} one.",
        program.name,
        option.text()?
    );
    let finding = analysed
        .finding(&RULE, &option.word.span, message)
        .with_advice(refused.advice);
    Some(finding.cap_severity_if(
        Severity::Warning,
        analysed.context.target.is_approximate() || !step.flow.always_runs,
    ))
}

/// The same text has the other family's form too, so its author has chosen between them.
fn has_variant_for_other_os(analysed: AnalysedStep) -> bool {
    let other = if analysed.context.target.os() == Os::Macos {
        Os::Linux
    } else {
        Os::Macos
    };
    let mut alike = analysed
        .analysis
        .steps
        .iter()
        .filter(|step| step.name() == analysed.step.name() && !step.flow.always_runs);
    alike.any(|step| {
        find_unsupported_option(
            other,
            &step
                .arguments
                .iter()
                .map(Argument::text)
                .collect::<Vec<_>>(),
        )
        .is_some()
    })
}
