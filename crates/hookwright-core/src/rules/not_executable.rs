//! A script that is started as a program, and cannot be one.

use hookwright_protocol::{Dialect, Os, program_name};
use hookwright_syntax::encoding::Encoding;

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::script_start::cannot_start;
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

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.steps() {
        if let Some(script) = &analysed.step.script
            && script.invocation == ScriptInvocation::Direct
            && script.bytes.is_some()
            && !cannot_start(analysed, script)
        {
            findings.extend(
                check_shebang(analysed, script)
                    .or_else(|| check_noexec_mount(analysed, script))
                    .or_else(|| check_exec_bit(analysed, script)),
            );
        }
    }
    findings
}

/// On a `noexec` mount no mode helps, but an interpreter can still read the script.
fn check_noexec_mount(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    if analysed.is_for_author() || !is_on_noexec_mount(&script.path) {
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
    let finding = analysed
        .finding(&RULE, analysed.first_word_span(), message)
        .with_advice("Put its interpreter before it, or move it.");
    Some(finding.with_repair(interpreter.and_then(|name| analysed.put_interpreter_before(name))))
}

fn check_exec_bit(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let is_first_word = analysed.is_in_command() && analysed.first_word_span().start == 0;
    if analysed.context.target.os() == Os::Windows
        || (is_first_word && analysed.analysis.invocation.sets_exec_bit)
    {
        return None;
    }
    let files = analysed.context.files;
    if analysed.is_for_author()
        && let Some(mode) = files.tracked_mode(&script.path)
    {
        return (mode & 0o111 == 0).then(|| git_exec_bit_finding(analysed, script));
    }
    if files.mode(&script.path)? & 0o111 != 0 {
        return None;
    }
    let name = script.name();
    let message = format!("{name} is not marked as a program, so the system refuses to start it.");
    let finding = analysed
        .finding(&RULE, analysed.first_word_span(), message)
        .with_advice(format!("Mark it: chmod +x {name}"));
    let finding = finding.with_repair(Some(RepairAction::MakeExecutable(script.path.clone())));
    if script.is_binary() {
        return Some(finding);
    }
    Some(finding.with_repair(analysed.launcher_repair()))
}

/// Users get the mode that git has. The index is not ours to write, so the repair is one that needs no mode.
fn git_exec_bit_finding(analysed: AnalysedStep, script: &Script) -> Finding {
    let name = script.name();
    let message = format!(
        "git does not have {name} marked as a program, so users' systems refuse to start it."
    );
    let interpreter = match &script.shebang {
        Some(shebang) => Some(program_name(&shebang.program)),
        None => script.language.is_posix().then(|| "bash".into()),
    };
    let advice = format!("Mark it (git add --chmod=+x {name}), or put its interpreter before it.");
    analysed
        .finding(&RULE, analysed.first_word_span(), message)
        .with_advice(advice)
        .with_repair(interpreter.and_then(|name| analysed.put_interpreter_before(&name)))
}

/// A shell reads a file without `#!` as a shell script, and with no shell it does not start at all.
fn check_shebang(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    if script.shebang.is_some() || Encoding::detect(script.bytes.as_deref()?) != Encoding::Utf8 {
        return None;
    }
    let interpreter = match script.language {
        Language::Python => "python3",
        Language::Node => "node",
        Language::Shell(_) if analysed.step.text.dialect.is_none() => "bash",
        _ => return None,
    };
    let message = format!(
        "{} has no first line that says what runs it, so it does not start.",
        script.name()
    );
    let finding = analysed.finding(&RULE, analysed.first_word_span(), message);
    let finding = finding.with_advice(format!(
        "Put `{interpreter}` before it, or begin it with #!/usr/bin/env {interpreter}"
    ));
    Some(
        finding
            .with_repair(analysed.launcher_repair())
            .with_repair(analysed.put_interpreter_before(interpreter)),
    )
}
