//! An interpreter that is absent, does not work, or is not where the hook looks for it.

use foldhash::HashSet;
use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_protocol::{Runtime, program_name};

use super::{AnalysedStep, RuleContext, fallback_chain, rule, wrong_shell};
use crate::analysis::{Argument, ResolvedProgram, ScriptInvocation, Step};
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

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.analysed_hooks() {
        let mut reported = HashSet::default();
        for at in run.steps() {
            findings.extend(moved_program_name(at).map(|name| moved_program_finding(at, &name)));
            let Some(program) = at
                .step
                .program
                .as_ref()
                .filter(|program| is_dead(at, program))
            else {
                continue;
            };
            let finding = dead_interpreter_finding(at, program)
                .cap_severity_if(Severity::Warning, scene.target.is_approximate());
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

fn is_dead(at: AnalysedStep, program: &ResolvedProgram) -> bool {
    if !program.presence.is_fault() || (program.runtime.is_none() && !program.is_shebang) {
        return false;
    }
    let is_probed = at
        .analysis
        .steps
        .iter()
        .any(|step| step.name() == program.name && is_probe(step));
    // `command -v` finds a Store alias, which then fails all the same.
    let is_looked_for =
        program.is_checked_for && !matches!(program.presence, ProgramStatus::Broken(..));
    let is_another_rules = fallback_chain::is_in_chain(at)
        || at
            .step
            .script
            .as_ref()
            .is_some_and(|s| wrong_shell::cannot_start(at, s));
    let is_for_windows = program.runtime == Some(Runtime::Pwsh) && !at.step.flow.always_runs;
    let has_stand_in =
        at.has_working_fallback() || (at.step.fallback_of.is_some() && !at.step.flow.always_runs);
    !(is_probed || is_looked_for || is_another_rules || is_for_windows || has_stand_in)
}

/// A call that only finds out whether the interpreter works.
fn is_probe(step: &Step) -> bool {
    let words: Vec<_> = step
        .arguments
        .iter()
        .skip(1)
        .filter_map(Argument::text)
        .filter(|word| *word != "-3")
        .collect();
    match words[..] {
        ["--version" | "-V" | "-v"] => true,
        ["-c" | "-e", code] => {
            ["", "0", "1", "pass", "import sys", "import json"].contains(&code.trim())
                || (code.contains("version") && code.len() < 100)
        }
        _ => false,
    }
}

/// What the hook can call it once the launcher supplies it.
pub(super) fn usual_name(runtime: Runtime) -> &'static str {
    if runtime == Runtime::Python {
        "python3"
    } else {
        runtime.as_str()
    }
}

/// Makes the name of this step's program work. Only the hook's own program may be insisted on.
pub(super) fn launcher_options_for(at: AnalysedStep, name: &str) -> LauncherNeeds {
    if !at.is_essential_step() {
        LauncherNeeds::find(name)
    } else if name == "python3" {
        LauncherNeeds::supply(SuppliedProgram::Python3)
    } else {
        LauncherNeeds::needs(name)
    }
}

fn dead_interpreter_finding(at: AnalysedStep, program: &ResolvedProgram) -> Finding {
    let name = &program.name;
    let asks = match &at.step.script {
        Some(script) if program.is_shebang => format!("{} asks for `{name}`", script.name()),
        _ => format!("This hook runs `{name}`"),
    };
    let why = match &program.presence {
        ProgramStatus::Broken(path, why) => format!("but {} {why}", path.display()),
        ProgramStatus::OffPath(path) => {
            format!(
                "which is installed as {}, where {} does not look",
                path.display(),
                at.context.host.display_name()
            )
        }
        _ if at.is_for_author() => "which many machines do not have".into(),
        _ if is_named_by_path(program) => "which does not exist".into(),
        _ => "which is not installed under that name".into(),
    };
    let finding = at.finding(&RULE, at.first_word_span(), format!("{asks}, {why}."));
    let bare = program
        .runtime
        .map_or_else(|| program_name(name), |runtime| usual_name(runtime).into());
    let has_stand_in = match program.runtime {
        Some(runtime) => at.context.target.has_runtime(runtime),
        None => matches!(
            at.context
                .target
                .program_status(&bare, at.step.text.dialect),
            ProgramStatus::Works | ProgramStatus::OffPath(_)
        ),
    };
    if !has_stand_in {
        let wanted = at
            .launcher_repair()
            .unwrap_or_else(|| LauncherNeeds::needs(name));
        let finding = at
            .advise_install(finding, &bare)
            .with_repair(at.silencing_repair(wanted));
        return finding.cap_severity_if(
            Severity::Warning,
            !at.step.flow.always_runs && at.step.text.is_in_script_file(),
        );
    }
    let finding = finding.with_advice(match (at.is_for_author(), is_named_by_path(program)) {
        (true, true) => format!("Write just `{bare}`."),
        (true, false) => {
            format!(
                "No one name works everywhere. hookwright's launcher finds a {bare} at each start."
            )
        }
        (false, _) => {
            format!(
                "Another {bare} does work here, and hookwright's launcher picks it at each start."
            )
        }
    });
    let finding = finding.with_repair(at.launcher_repair());
    match (is_named_by_path(program), program.is_shebang) {
        (false, _) => finding.with_repair(Some(launcher_options_for(at, name))),
        (true, false) => finding.with_repair(at.rename_program(&bare)),
        (true, true) => finding.with_repair(at.put_interpreter_before(&bare)),
    }
}

/// The name of a program whose full path is gone, as after an upgrade, while the name still works.
pub(super) fn moved_program_name(at: AnalysedStep) -> Option<String> {
    let path = match (&at.step.script, &at.step.program) {
        (Some(script), None)
            if script.invocation == ScriptInvocation::Direct
                && script.bytes.is_none()
                && !script.is_checked_for =>
        {
            at.step.name()
        }
        (_, Some(program))
            if program.runtime.is_none()
                && !program.is_shebang
                && program.presence == ProgramStatus::Absent =>
        {
            &program.name
        }
        _ => return None,
    };
    let (folder, name) = path.rsplit_once(['/', '\\'])?;
    let is_installed = folder.ends_with("bin")
        && std::path::Path::new(path).is_absolute()
        && at.anchor_at_root(path).is_none();
    // A virtual environment's programs have their own packages, which no other copy has.
    let is_replaceable = is_installed
        && !path.contains("env")
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_replaceable
        && at.context.target.program_status(name, at.step.text.dialect) == ProgramStatus::Works)
        .then(|| name.into())
}

fn moved_program_finding(at: AnalysedStep, name: &str) -> Finding {
    let message = format!("{} is gone, probably after an upgrade.", at.step.name());
    let finding = at
        .finding(&RULE, at.first_word_span(), message)
        .with_advice(format!("Write just `{name}`, which is installed."));
    finding.with_repair(at.rename_program(name))
}
