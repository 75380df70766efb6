//! A script that is started as a program, and cannot be one.

use hookwright_protocol::{Dialect, Os, program_name};

use super::{AnalysedStep, RuleContext, rule, wrong_shell};
use crate::analysis::{Language, Script, ScriptInvocation};
use crate::model::{Finding, RepairAction, StartFailure, Unattended};
use crate::target::is_on_noexec_mount;

rule! {
    id: "not-executable",
    severity: Error,
    summary: "A script is started as a program, but is not marked as one",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let direct = scene.steps().filter_map(|at| {
        let script = at.step.script.as_ref().filter(|script| {
            script.invocation == ScriptInvocation::Direct && script.bytes.is_some()
        })?;
        (!wrong_shell::cannot_start(at, script)).then_some((at, script))
    });
    direct
        .filter_map(|(at, script)| {
            check_shebang(at, script)
                .or_else(|| check_noexec_mount(at, script))
                .or_else(|| check_exec_bit(at, script))
        })
        .collect()
}

/// There no mode helps, but an interpreter can still read the script.
fn check_noexec_mount(at: AnalysedStep, script: &Script) -> Option<Finding> {
    if at.is_for_author() || !is_on_noexec_mount(&script.path) {
        return None;
    }
    let message = format!(
        "{} lies on a disk from which the system starts no program (noexec).",
        script.name()
    );
    let interpreter = match (&script.shebang, script.language) {
        (Some(shebang), _) => Some(shebang.program.as_str()),
        (None, Language::Shell(Dialect::Sh)) => Some("sh"),
        (None, Language::Shell(Dialect::Bash)) => Some("bash"),
        _ => None,
    };
    let finding = at
        .finding(&RULE, at.first_word_span(), message)
        .with_advice("Put its interpreter before it, or move it.");
    Some(finding.with_repair(interpreter.and_then(|name| at.put_interpreter_before(name))))
}

fn check_exec_bit(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let (files, name) = (at.context.files, script.name());
    let in_git = at
        .is_for_author()
        .then(|| files.tracked_mode(&script.path))
        .flatten();
    let mode = in_git
        .or_else(|| files.mode(&script.path))
        .filter(|_| at.context.target.os() != Os::Windows)?;
    if in_git.is_some() {
        return (mode & 0o111 == 0).then(|| git_exec_bit_finding(at, script));
    }
    let message = format!("{name} is not marked as a program, so the system refuses to start it.");
    let finding = at
        .finding(&RULE, at.first_word_span(), message)
        .with_advice(format!("Mark it: chmod +x {name}"));
    let finding = finding.with_repair(Some(RepairAction::MakeExecutable(script.path.clone())));
    (mode & 0o111 == 0)
        .then(|| finding.with_repair(at.launcher_repair().filter(|_| !script.is_binary())))
}

/// Users get the mode that git has. The index is not ours to write, so the mend is one that needs no mode.
fn git_exec_bit_finding(at: AnalysedStep, script: &Script) -> Finding {
    let name = script.name();
    let message = format!(
        "git does not have {name} marked as a program, so users' systems refuse to start it."
    );
    let interpreter = match &script.shebang {
        Some(shebang) => Some(program_name(&shebang.program)),
        None => script.language.is_posix().then(|| "bash".into()),
    };
    let advice = format!("Mark it (git add --chmod=+x {name}), or put its interpreter before it.");
    at.finding(&RULE, at.first_word_span(), message)
        .with_advice(advice)
        .with_repair(interpreter.and_then(|name| at.put_interpreter_before(&name)))
}

/// A shell reads a file without `#!` as a shell script, and with no shell it does not start at all.
fn check_shebang(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let interpreter = match script.language {
        _ if script.shebang.is_some()
            || hookwright_syntax::encoding::Encoding::detect(script.bytes.as_deref()?)
                != hookwright_syntax::encoding::Encoding::Utf8 =>
        {
            return None;
        }
        Language::Python => "python3",
        Language::Node => "node",
        Language::Shell(_) if at.step.text.dialect.is_none() => "bash",
        _ => return None,
    };
    let message = format!(
        "{} has no first line that says what runs it, so it does not start.",
        script.name()
    );
    let finding = at.finding(&RULE, at.first_word_span(), message);
    let finding = finding.with_advice(format!(
        "Put `{interpreter}` before it, or begin it with #!/usr/bin/env {interpreter}"
    ));
    Some(
        finding
            .with_repair(at.launcher_repair())
            .with_repair(at.put_interpreter_before(interpreter)),
    )
}
