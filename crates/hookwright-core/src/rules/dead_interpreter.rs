//! An interpreter that is absent, does not work, or is not where the hook looks for it.

use foldhash::HashSet;
use hookwright_protocol::{Runtime, program_name};

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::interpreter::{moved_program_name, usual_name};
use super::shared::interpreter_chain::is_in_chain;
use super::shared::program_cause;
use super::shared::script_start::cannot_start;
use super::shared::terminal_path::check_version_managers;
use crate::analysis::ResolvedProgram;
use crate::model::{Finding, LauncherNeeds, Severity, StartFailure, Superseded, Unattended};
use crate::target::ProgramStatus;

rule! {
    id: "dead-interpreter",
    severity: Error,
    summary: "The Python, node or bash that the hook names is missing or does not work",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    // Under PowerShell a missing `bash` is also a command of another shell.
    supersedes: &[Superseded { rule: "wrong-shell", only_at: Some("bash") }],
    start_failure: StartFailure::Loud,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        findings.extend(check_version_managers(&RULE, analysed_hook));
        let mut reported = HashSet::default();
        for analysed in analysed_hook.steps() {
            if let Some(name) = moved_program_name(analysed) {
                findings.push(moved_program_finding(analysed, &name));
            }
            let Some(program) = analysed
                .step
                .program
                .as_ref()
                .filter(|program| is_dead(analysed, program))
            else {
                continue;
            };
            let finding = dead_interpreter_finding(analysed, program)
                .cap_severity_if(Severity::Warning, context.target.is_approximate());
            // A bare name is repaired once for the whole hook, a path wherever it stands.
            if is_named_by_path(program) || reported.insert((&program.name, finding.severity)) {
                findings.push(finding);
            }
        }
    }
    findings
}

fn is_named_by_path(program: &ResolvedProgram) -> bool {
    program.name.contains(['/', '\\'])
}

fn is_dead(analysed: AnalysedStep, program: &ResolvedProgram) -> bool {
    if !program.status.is_fault() || (program.runtime.is_none() && !program.is_shebang) {
        return false;
    }
    let is_probed = analysed
        .analysis
        .steps
        .iter()
        .any(|step| step.name() == program.name && step.is_probe());
    // `command -v` finds a Store alias, which then fails all the same.
    let is_looked_for =
        program.is_checked_for && !matches!(program.status, ProgramStatus::Broken(..));
    let is_reported_elsewhere = is_in_chain(analysed)
        || analysed
            .step
            .script
            .as_ref()
            .is_some_and(|script| cannot_start(analysed, script));
    let is_for_windows = program.runtime == Some(Runtime::Pwsh) && !analysed.step.flow.always_runs;
    let has_alternative = analysed.has_working_fallback()
        || (analysed.step.fallback_of.is_some() && !analysed.step.flow.always_runs);
    !(is_probed || is_looked_for || is_reported_elsewhere || is_for_windows || has_alternative)
}

fn dead_interpreter_finding(analysed: AnalysedStep, program: &ResolvedProgram) -> Finding {
    let name = &program.name;
    let asks = match &analysed.step.script {
        Some(script) if program.is_shebang => format!("{} asks for `{name}`", script.name()),
        _ => format!("This hook runs `{name}`"),
    };
    let why = match &program.status {
        ProgramStatus::Broken(path, why) => format!("but {} {why}", path.display()),
        ProgramStatus::OffPath(path) => {
            format!(
                "which is installed as {}, where {} does not look",
                path.display(),
                analysed.context.host.display_name()
            )
        }
        _ if analysed.is_for_author() => "which many machines do not have".into(),
        _ if is_named_by_path(program) => "which does not exist".into(),
        _ => "which is not installed under that name".into(),
    };
    let cause = if program.status == ProgramStatus::Absent && is_named_by_path(program) {
        format!("{} is not where the hook looks", program_name(name))
    } else {
        program_cause::cause(name, &program.status)
    };
    let finding = analysed
        .finding(&RULE, analysed.first_word_span(), format!("{asks}, {why}."))
        .with_cause(cause);
    let bare = program
        .runtime
        .map_or_else(|| program_name(name), |runtime| usual_name(runtime).into());
    let has_alternative = match program.runtime {
        Some(runtime) => analysed.context.target.has_runtime(runtime),
        None => matches!(
            analysed
                .context
                .target
                .program_status(&bare, analysed.step.text.dialect),
            ProgramStatus::Works | ProgramStatus::OffPath(_)
        ),
    };
    if !has_alternative {
        let needs = analysed
            .launcher_repair()
            .unwrap_or_else(|| LauncherNeeds::needs(name));
        let finding = analysed
            .advise_install(finding, &bare)
            .with_requirement(name)
            .with_repair(analysed.silencing_repair(needs));
        return finding.cap_severity_if(
            Severity::Warning,
            !analysed.step.flow.always_runs && analysed.step.text.is_in_script_file(),
        );
    }
    let advice = if !analysed.is_for_author() {
        format!("Another {bare} does work here, and hookwright's launcher picks it at each start.")
    } else if is_named_by_path(program) {
        format!("Write just `{bare}`.")
    } else {
        format!("No one name works everywhere. hookwright's launcher finds a {bare} at each start.")
    };
    let finding = finding
        .with_advice(advice)
        .with_repair(analysed.launcher_repair());
    if !is_named_by_path(program) {
        finding.with_repair(Some(analysed.launcher_needs_for(name)))
    } else if program.is_shebang {
        finding.with_repair(analysed.put_interpreter_before(&bare))
    } else {
        finding.with_repair(analysed.rename_program(&bare))
    }
}

fn moved_program_finding(analysed: AnalysedStep, name: &str) -> Finding {
    let message = format!(
        "{} is gone, probably after an upgrade.",
        analysed.step.name()
    );
    let finding = analysed
        .finding(&RULE, analysed.first_word_span(), message)
        .with_cause(format!("{name} is not where the hook looks"))
        .with_advice(format!("Write just `{name}`, which is installed."));
    finding.with_repair(analysed.rename_program(name))
}
