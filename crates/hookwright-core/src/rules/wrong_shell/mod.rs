//! A command or script in another language than the shell that reads it.

mod bash_syntax;
mod batch_syntax;
mod echo_escapes;
mod no_unix_shell;
mod windows_syntax;

use hookwright_protocol::{Dialect, Os, Runtime};

use super::{AnalysedHook, AnalysedStep, RuleContext, rule};
use crate::analysis::{Language, Script, ScriptInvocation};
use crate::model::{Finding, LauncherNeeds, Repair, StartFailure, Unattended};

rule! {
    id: "wrong-shell",
    severity: Error,
    summary: "The command is written for another shell than the one that runs it",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::AnyExitCode,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.analysed_hooks() {
        if let Some(finding) = batch_syntax::check(run).or_else(|| no_unix_shell::check(run)) {
            findings.push(finding);
            continue;
        }
        findings.extend(bash_syntax::check(run));
        findings.extend(windows_syntax::check(run));
        findings.extend(run.steps().filter_map(check_unstartable_script));
        findings.extend(echo_escapes::check(run));
    }
    findings
}

/// Whether this kind of file cannot be started by its name here, whatever its mode and first line.
pub(super) fn cannot_start(at: AnalysedStep, script: &Script) -> bool {
    let (ScriptInvocation::Direct, Some(bytes), false) = (
        script.invocation,
        script.bytes.as_deref(),
        script.is_binary(),
    ) else {
        return false;
    };
    let (kind, shell) = (Language::from_extension(&script.path), at.step.text.dialect);
    match (kind, at.context.target.os() == Os::Windows) {
        (Some(Language::Shell(Dialect::Pwsh)), _) => {
            shell != Some(Dialect::Pwsh) && script.shebang.is_none()
        }
        // A file that is both a batch file and a shell script starts with a label.
        (Some(Language::Shell(Dialect::Cmd)), false) => {
            script.shebang.is_none() && !bytes.starts_with(b":")
        }
        (Some(Language::Shell(Dialect::Cmd)), true) => shell.is_none(),
        (_, true) => !at.step.text.is_posix(),
        (_, false) => false,
    }
}

fn check_unstartable_script(at: AnalysedStep) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|script| cannot_start(at, script))?;
    let is_batch = Language::from_extension(&script.path) == Some(Language::Shell(Dialect::Cmd));
    let finding = |why: &str| {
        at.finding(
            &RULE,
            at.first_word_span(),
            format!("{} {why}.", script.name()),
        )
    };
    if is_batch && at.context.target.os() != Os::Windows {
        let finding = finding("is a batch file, which runs only on Windows")
            .with_advice("Its author should add a shell script.");
        return at.step.flow.always_runs.then(|| {
            finding.with_repair(
                at.launcher_repair()
                    .and_then(|wanted| at.silencing_repair(wanted)),
            )
        });
    }
    let finding = finding("is a script, and cannot be started here by its name alone");
    Some(with_launcher_repair(
        at.analysed_hook,
        finding.with_advice("Put its interpreter before it."),
        at.launcher_repair(),
        script_runtime(script),
    ))
}

fn script_runtime(script: &Script) -> Option<Runtime> {
    match script.language {
        Language::Shell(Dialect::Sh | Dialect::Bash) => Some(Runtime::Bash),
        Language::Shell(Dialect::Pwsh) => Some(Runtime::Pwsh),
        Language::Python => Some(Runtime::Python),
        Language::Node => Some(Runtime::Node),
        _ => None,
    }
}

/// The launcher repairs it where the machine has `runtime`, and otherwise stops the noise of a hook that starts nothing.
fn with_launcher_repair(
    run: AnalysedHook,
    finding: Finding,
    wanted: Option<LauncherNeeds>,
    runtime: Option<Runtime>,
) -> Finding {
    let Some(absent) = runtime.filter(|runtime| !run.context.target.has_runtime(*runtime)) else {
        return finding.with_repair(wanted);
    };
    let finding = run.advise_install(finding, super::dead_interpreter::usual_name(absent));
    if may_run_partly(run) {
        finding
    } else {
        finding.with_repair(wanted.map(Repair::silence))
    }
}

/// Whether the host's shell, wrong as it is, may run some part of the command.
fn may_run_partly(run: AnalysedHook) -> bool {
    let machine = run.context.target;
    let Some(command) = &run.hook.command else {
        return false;
    };
    let shell = run
        .context
        .host
        .invocation(run.hook, command, run.context.inventory, machine)
        .dialect;
    if machine.os() == Os::Windows && shell.is_posix() && !machine.has_git_bash() {
        return false;
    }
    let acts = |at: AnalysedStep| match (&at.step.script, &at.step.program) {
        (Some(script), _) if script.bytes.is_none() || cannot_start(at, script) => false,
        (_, Some(program)) => !program.presence.is_fault(),
        (Some(_), None) => true,
        (None, None) => {
            at.step.unresolved_argument.is_some()
                || matches!(at.step.name(), "echo" | "printf" | "exit")
        }
    };
    run.steps().filter(AnalysedStep::is_in_command).any(acts)
}
