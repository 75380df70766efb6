//! A program that the command or its script needs, and that is not installed.

use foldhash::HashSet;
use hookwright_protocol::program_name;
use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_syntax::shell::RedirectKind;

use super::{AnalysedStep, RuleContext, dead_interpreter, rule};
use crate::analysis::{FailureEffect, ResolvedProgram};
use crate::model::{Finding, LauncherNeeds, Severity, StartFailure, Unattended};
use crate::target::{ProgramStatus, install_command};

rule! {
    id: "missing-tool",
    severity: Error,
    summary: "A program that the hook needs is not installed",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

/// Each belongs to one system. Behind a condition, that condition has almost always asked for the system.
#[rustfmt::skip]
const OS_SPECIFIC_TOOLS: [&str; 24] = [
    "osascript", "afplay", "say", "open", "pbcopy", "pbpaste", "sw_vers", "terminal-notifier", "md5", "gtimeout", "gdate",
    "security", "notify-send", "paplay", "aplay", "xdg-open", "xclip", "md5sum", "cygpath", "wslpath", "cmd", "taskkill",
    "tasklist", "start",
];

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.analysed_hooks() {
        let missing = run
            .steps()
            .filter_map(|at| Some((at, at.step.program.as_ref().filter(|p| is_missing(at, p))?)));
        let mut found: Vec<_> = missing
            .map(|(at, program)| {
                (
                    &program.name,
                    missing_tool_finding(at, program)
                        .cap_severity_if(Severity::Warning, scene.target.is_approximate()),
                )
            })
            .collect();
        found.sort_by_key(|(_, finding)| {
            (
                std::cmp::Reverse(finding.severity),
                finding.repairs.is_empty(),
            )
        });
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

fn is_missing(at: AnalysedStep, program: &ResolvedProgram) -> bool {
    if program.runtime.is_some()
        || program.is_shebang
        || program.is_checked_for
        || !program.presence.is_fault()
    {
        return false;
    }
    let name = program.name.as_str();
    let is_name = !name.contains(char::is_whitespace)
        && !name.contains(['{', '$'])
        && !at.step.arguments[0].is_guess();
    // PowerShell has thousands of commands of its own.
    let is_program = at.step.text.is_posix()
        || at.step.text.dialect.is_none()
        || install_command(name, at.context.target.os()).is_some();
    let is_another_systems =
        !at.step.flow.always_runs && OS_SPECIFIC_TOOLS.contains(&&*program_name(name));
    let is_stand_in = at.step.fallback_of.is_some_and(|before| {
        at.analysis.steps[before]
            .program
            .as_ref()
            .is_some_and(|first| !first.presence.is_fault())
    });
    let has_other_way = is_stand_in
        || at.has_working_fallback()
        || dead_interpreter::moved_program_name(at).is_some();
    is_name && is_program && !is_another_systems && !has_other_way
}

fn missing_tool_finding(at: AnalysedStep, program: &ResolvedProgram) -> Finding {
    let (name, flow) = (program.name.as_str(), at.step.flow);
    let finding = |why: String| {
        at.finding(
            &RULE,
            at.first_word_span(),
            format!("This hook needs `{name}`, which {why}."),
        )
    };
    let absent = if at.is_for_author() {
        "many machines do not have"
    } else {
        "is not installed"
    };
    if name == "jq" {
        // The slim launcher that authors ship has no jq.
        if at.is_for_author() {
            return at.advise_install(finding(absent.into()), name);
        }
        let finding = finding(absent.into())
            .with_advice("hookwright's launcher has a jq built in, and supplies it.");
        return finding.with_repair(Some(LauncherNeeds::supply(SuppliedProgram::Jq)));
    }
    let hides_complaints = at
        .step
        .redirects
        .iter()
        .any(|(kind, _)| *kind == RedirectKind::Write(2));
    let is_needed = flow.always_runs
        && (flow.on_failure == FailureEffect::Fatal
            || (flow.on_failure == FailureEffect::Ignored && !hides_complaints));
    if let ProgramStatus::OffPath(path) = &program.presence {
        let finding = finding(format!(
            "is installed as {}, where {} does not look",
            path.display(),
            at.context.host.display_name()
        ));
        return finding
            .with_advice("Put its folder on your PATH.")
            .cap_severity_if(Severity::Warning, !is_needed)
            .with_repair(Some(dead_interpreter::launcher_options_for(at, name)));
    }
    let finding = at.advise_install(finding(absent.into()), &program_name(name));
    let is_off = at
        .hook
        .wrapper()
        .is_some_and(|it| it.wrapped.options.needs.iter().any(|need| need == name));
    if is_off {
        return Finding {
            is_silenced: is_off,
            ..finding
        };
    }
    finding
        .cap_severity_if(Severity::Warning, !is_needed)
        .with_repair(at.silencing_repair(LauncherNeeds::needs(name)))
}
