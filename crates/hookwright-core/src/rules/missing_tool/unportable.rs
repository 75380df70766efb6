//! An option that a system's own tool lacks, or a module that its Python lacks.

use hookwright_protocol::Os;
use hookwright_syntax::encoding::Encoding;
use hookwright_syntax::python::unix_only_imports;

use super::rule::RULE;
use crate::analysis::{Argument, FailureEffect, Script};
use crate::fs::intern_text;
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedStep, RuleContext};
use crate::target::{ProgramStatus, find_unsupported_option};

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings: Vec<_> = context.steps().filter_map(check_tool_option).collect();
    if context.target.os() == Os::Windows {
        for (analysed, script, bytes) in context.scripts() {
            if script.is_python() {
                findings.extend(check_python_imports(analysed, script, bytes));
            }
        }
    }
    findings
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

fn check_python_imports(analysed: AnalysedStep, script: &Script, bytes: &[u8]) -> Vec<Finding> {
    let text = Encoding::detect(bytes).decode(bytes).0;
    let findings = unix_only_imports(&text).into_iter().map(|(module, span)| {
        let message = format!(
            "Python for Windows has no module `{module}`, so {} stops at this line.",
            script.name()
        );
        let mut finding = analysed.script_finding(&RULE, script, span, message);
        finding.location.text = intern_text(&text);
        finding
            .with_advice("Import it inside `try:`, and do without it on `except ImportError:`.")
            .cap_severity_if(Severity::Warning, !analysed.step.flow.always_runs)
    });
    findings.collect()
}
