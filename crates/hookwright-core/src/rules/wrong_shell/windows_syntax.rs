//! Under a Unix shell, Git Bash among them: habits of cmd.exe and PowerShell.

use std::rc::Rc;

use hookwright_protocol::{Os, Runtime, program_name};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::shell::RedirectKind;

use super::rule::RULE;
use crate::model::{Finding, RepairAction, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep};

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_call_operator(analysed_hook));
    for analysed in analysed_hook
        .steps()
        .filter(|analysed| analysed.step.text.is_posix())
    {
        findings.extend(check_cmd_switch(analysed));
        findings.extend(check_nul_redirect(analysed));
        findings.extend(check_powershell_variable(analysed));
    }
    findings
}

fn check_call_operator(analysed_hook: AnalysedHook) -> Option<Finding> {
    let command = &analysed_hook.analysis.command;
    if !command.is_posix() || command.parsed.root.is_err() {
        return None;
    }
    let rest = command.text.trim_start().strip_prefix('&')?;
    let span = 0..command.text.len() - rest.trim_start().len();
    let finding = analysed_hook.command_finding(
        &RULE,
        &span,
        "A command that starts with `&` is PowerShell, but a Unix shell runs it.",
    );
    Some(
        finding
            .with_advice("Remove the `&`.")
            .with_repair(Some(RepairAction::EditCommand(vec![TextEdit::remove(
                span,
            )]))),
    )
}

/// `pwsh -Command "$input | ..."`, where the Unix shell fills in the variable first.
fn check_powershell_variable(analysed: AnalysedStep) -> Option<Finding> {
    const OWN_VARIABLES: [&str; 7] = [
        "env",
        "false",
        "input",
        "lastexitcode",
        "null",
        "psscriptroot",
        "true",
    ];
    let step = analysed.step;
    if step.runtime() != Some(Runtime::Pwsh) {
        return None;
    }
    let read = analysed.analysis.unset_reads.iter().find(|read| {
        Rc::ptr_eq(&read.text, &step.text)
            && step
                .arguments
                .iter()
                .any(|argument| argument.word.span.contains(&read.span.start))
            && OWN_VARIABLES.contains(&read.name.to_lowercase().as_str())
    })?;
    let message = format!(
        "A Unix shell runs this, and puts nothing in the place of ${} before PowerShell sees it.",
        read.name
    );
    let finding = analysed.finding(&RULE, &read.span, message);
    Some(
        finding
            .with_advice("Put a backslash before the $, or move the code into a script for -File."),
    )
}

fn check_nul_redirect(analysed: AnalysedStep) -> Option<Finding> {
    let is_nul = |text: &str| text.eq_ignore_ascii_case("nul");
    let mut targets = analysed
        .step
        .redirects
        .iter()
        .filter(|(kind, _)| matches!(kind, RedirectKind::Write(_)));
    let (_, target) = targets.find(|(_, target)| target.text().is_some_and(is_nul))?;
    let message = "To a Unix shell NUL is an ordinary name, so this leaves a file of that name in your project.";
    let finding = analysed
        .finding(&RULE, &target.word.span, message)
        .with_advice("Write /dev/null.");
    let finding = finding.cap_severity_if(
        Severity::Warning,
        analysed.context.target.os() != Os::Windows,
    );
    Some(finding.with_repair(
        analysed.edit_action([TextEdit::replace(target.word.span.clone(), "/dev/null")]),
    ))
}

/// Git Bash takes `/c` for a path and rewrites it. cmd.exe then starts interactively, and runs the payload.
fn check_cmd_switch(analysed: AnalysedStep) -> Option<Finding> {
    let step = analysed.step;
    let text = &step.text;
    if analysed.context.target.os() != Os::Windows
        || program_name(step.name()) != "cmd"
        || text.text.contains("MSYS")
    {
        return None;
    }
    let words = step.arguments.get(1..)?;
    let is_switch = |word: &str| word.len() == 2 && word.starts_with('/');
    let switches: Vec<_> = words
        .iter()
        .take_while(|word| word.text().is_some_and(is_switch))
        .collect();
    let last = switches.last().filter(|last| {
        last.text()
            .is_some_and(|text| text.eq_ignore_ascii_case("/c"))
    })?;
    let rest = words.get(switches.len())?.word.span.start..words.last()?.word.span.end;
    let layer = analysed.first_word_span().start..rest.start;
    let inner = text.slice(&rest);
    let is_batch = |word: &str| {
        [".cmd", ".bat"]
            .iter()
            .any(|extension| word.to_ascii_lowercase().ends_with(extension))
    };
    let edits = match inner.strip_prefix("\"\"") {
        // cmd.exe's own doubled quotes: ""x.cmd" a"
        Some(doubled)
            if inner.ends_with('"') && doubled.split('"').next().is_some_and(is_batch) =>
        {
            vec![
                TextEdit::remove(layer.start..layer.end + 1),
                TextEdit::remove(rest.end - 1..rest.end),
            ]
        }
        _ if words[switches.len()]
            .intended_value
            .as_deref()
            .is_some_and(|word| is_batch(word) && word.contains('/')) =>
        {
            vec![TextEdit::remove(layer)]
        }
        _ => switches
            .iter()
            .map(|switch| TextEdit::insert(switch.word.span.start, "/"))
            .collect(),
    };
    let message =
        "Git Bash turns `/c` into a path, so cmd never gets its command, and reports success.";
    let finding = analysed.finding(
        &RULE,
        &(analysed.first_word_span().start..last.word.span.end),
        message,
    );
    Some(
        finding
            .with_advice("Run the batch file by its path, without cmd.")
            .with_repair(analysed.edit_action(edits)),
    )
}
