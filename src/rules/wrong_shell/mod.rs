//! A command or script in another language than the shell that reads it.

mod bash_syntax;
mod batch_syntax;
mod echo_escapes;
mod no_unix_shell;
mod windows_syntax;

use hookwright_run::machine::{Dialect, Os, Runtime};

use super::{At, Run, Scene, rule};
use crate::finding::{Finding, Repair, Wanted};
use crate::trace::{Language, Script, Start};

rule!(
    "wrong-shell",
    Error,
    "The command is written for another shell than the one that runs it"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.runs() {
        if let Some(finding) = batch_syntax::judge(run).or_else(|| no_unix_shell::judge(run)) {
            findings.push(finding);
            continue;
        }
        findings.extend(bash_syntax::judge(run));
        findings.extend(windows_syntax::judge(run));
        findings.extend(run.steps().filter_map(unstartable));
        findings.extend(echo_escapes::judge(run));
    }
    findings
}

/// Whether this kind of file cannot be started by its name here, whatever its mode and first line.
pub(super) fn cannot_start(at: At, script: &Script) -> bool {
    let (Start::Direct, Some(bytes), false) =
        (script.start, script.bytes.as_deref(), script.is_binary())
    else {
        return false;
    };
    let (kind, shell) = (Language::of_extension(&script.path), at.step.text.dialect);
    match (kind, at.site.machine.os() == Os::Windows) {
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

fn unstartable(at: At) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|script| cannot_start(at, script))?;
    let is_batch = Language::of_extension(&script.path) == Some(Language::Shell(Dialect::Cmd));
    let finding =
        |why: &str| at.finding(&RULE, at.first_word(), format!("{} {why}.", script.name()));
    if is_batch && at.site.machine.os() != Os::Windows {
        let finding = finding("is a batch file, which runs only on Windows")
            .advise("Its author should add a shell script.");
        return at
            .step
            .flow
            .is_certain
            .then(|| finding.repair(at.by_launcher().and_then(|wanted| at.silenced(wanted))));
    }
    let finding = finding("is a script, and cannot be started here by its name alone");
    Some(by_launcher(
        at.run,
        finding.advise("Put its interpreter before it."),
        at.by_launcher(),
        runtime_of(script),
    ))
}

fn runtime_of(script: &Script) -> Option<Runtime> {
    match script.language {
        Language::Shell(Dialect::Sh | Dialect::Bash) => Some(Runtime::Bash),
        Language::Shell(Dialect::Pwsh) => Some(Runtime::Pwsh),
        Language::Python => Some(Runtime::Python),
        Language::Node => Some(Runtime::Node),
        _ => None,
    }
}

/// The launcher repairs it where the machine has `runtime`, and otherwise stops the noise of a hook that starts nothing.
fn by_launcher(
    run: Run,
    finding: Finding,
    wanted: Option<Wanted>,
    runtime: Option<Runtime>,
) -> Finding {
    let Some(absent) = runtime.filter(|runtime| !run.site.machine.has_runtime(*runtime)) else {
        return finding.repair(wanted);
    };
    let finding = run.advise_install(finding, super::dead_interpreter::usual_name(absent));
    if starts_something(run) {
        finding
    } else {
        finding.repair(wanted.map(Repair::silence))
    }
}

/// Whether the host's shell, wrong as it is, may run some part of the command.
fn starts_something(run: Run) -> bool {
    let machine = run.site.machine;
    let Some(command) = &run.hook.command else {
        return false;
    };
    let shell = run
        .site
        .host
        .launch(run.hook, command, run.site.inventory, machine)
        .dialect;
    if machine.os() == Os::Windows && shell.is_posix() && !machine.has_git_bash() {
        return false;
    }
    let acts = |at: At| match (&at.step.script, &at.step.program) {
        (Some(script), _) if script.bytes.is_none() || cannot_start(at, script) => false,
        (_, Some(program)) => !program.presence.is_fault(),
        (Some(_), None) => true,
        (None, None) => {
            at.step.unresolved.is_some() || matches!(at.step.name(), "echo" | "printf" | "exit")
        }
    };
    run.steps().filter(At::is_in_command).any(acts)
}
