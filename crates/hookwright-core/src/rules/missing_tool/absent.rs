//! A program that is not installed, or not on the PATH that the hook gets.

use std::cmp::Reverse;

use foldhash::HashSet;
use hookwright_protocol::program_name;
use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_syntax::shell::RedirectKind;

use super::rule::RULE;
use crate::analysis::{FailureEffect, ResolvedProgram, is_os_specific_tool};
use crate::model::{Finding, LauncherNeeds, Severity};
use crate::rules::context::{AnalysedStep, RuleContext};
use crate::rules::shared::interpreter::moved_program_name;
use crate::rules::shared::program_cause::cause;
use crate::target::{ProgramStatus, install_command};

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let mut found = Vec::new();
        for analysed in analysed_hook.steps() {
            if let Some(program) = &analysed.step.program
                && is_missing(analysed, program)
            {
                let finding = missing_tool_finding(analysed, program)
                    .with_requirement(&program.name)
                    .with_cause(cause(&program.name, &program.status))
                    .cap_severity_if(Severity::Warning, context.target.is_approximate());
                found.push((&program.name, finding));
            }
        }
        // Each program is reported once, where it matters most.
        found.sort_by_key(|(_, finding)| (Reverse(finding.severity), finding.repairs.is_empty()));
        let mut reported = HashSet::default();
        findings.extend(
            found
                .into_iter()
                .filter(|(name, _)| reported.insert(*name))
                .map(|(_, finding)| finding),
        );
    }
    findings
}

fn is_missing(analysed: AnalysedStep, program: &ResolvedProgram) -> bool {
    if program.runtime.is_some()
        || program.is_shebang
        || program.is_checked_for
        || !program.status.is_fault()
    {
        return false;
    }
    let name = program.name.as_str();
    let is_name = !name.contains(char::is_whitespace)
        && !name.contains(['{', '$'])
        && !analysed.step.arguments[0].is_guess();
    // PowerShell has thousands of commands of its own.
    let is_program = analysed.step.text.is_posix()
        || analysed.step.text.dialect.is_none()
        || install_command(name, analysed.context.target.os()).is_some();
    let is_for_another_system = !analysed.step.flow.always_runs && is_os_specific_tool(name);
    let is_unneeded_fallback = analysed.step.fallback_of.is_some_and(|before| {
        analysed.analysis.steps[before]
            .program
            .as_ref()
            .is_some_and(|first| !first.status.is_fault())
    });
    let has_other_way = is_unneeded_fallback
        || analysed.has_working_fallback()
        || moved_program_name(analysed).is_some();
    is_name && is_program && !is_for_another_system && !has_other_way
}

fn missing_tool_finding(analysed: AnalysedStep, program: &ResolvedProgram) -> Finding {
    let name = program.name.as_str();
    let flow = analysed.step.flow;
    let finding = |why: String| {
        analysed.finding(
            &RULE,
            analysed.first_word_span(),
            format!("This hook needs `{name}`, which {why}."),
        )
    };
    let absent = if analysed.is_for_author() {
        "many machines do not have"
    } else {
        "is not installed"
    };
    if name == "jq" {
        // The slim launcher that authors ship has no jq.
        if analysed.is_for_author() {
            return analysed.advise_install(finding(absent.into()), name);
        }
        let finding = finding(absent.into())
            .with_advice("hookwright's launcher has a jq built in, and supplies it.");
        return finding.with_repair(Some(LauncherNeeds::supply(SuppliedProgram::Jq)));
    }
    let hides_complaints = analysed
        .step
        .redirects
        .iter()
        .any(|(kind, _)| *kind == RedirectKind::Write(2));
    let is_needed = flow.always_runs
        && (flow.on_failure == FailureEffect::Fatal
            || (flow.on_failure == FailureEffect::Ignored && !hides_complaints));
    if let ProgramStatus::OffPath(path) = &program.status {
        let finding = finding(format!(
            "is installed as {}, where {} does not look",
            path.display(),
            analysed.context.host.display_name()
        ));
        return finding
            .with_advice("Put its folder on your PATH.")
            .cap_severity_if(Severity::Warning, !is_needed)
            .with_repair(Some(analysed.launcher_needs_for(name)));
    }
    let finding = analysed.advise_install(finding(absent.into()), &program_name(name));
    let is_off = analysed.hook.wrapper().is_some_and(|wrapper| {
        wrapper
            .wrapped
            .options
            .needs
            .iter()
            .any(|need| need == name)
    });
    if is_off {
        return Finding {
            is_silenced: true,
            ..finding
        };
    }
    finding
        .cap_severity_if(Severity::Warning, !is_needed)
        .with_repair(analysed.silencing_repair(LauncherNeeds::needs(name)))
}
