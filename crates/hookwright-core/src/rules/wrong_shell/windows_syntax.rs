//! Under a Unix shell, Git Bash among them: habits of cmd.exe and PowerShell.

use hookwright_protocol::{Os, program_name};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::shell::RedirectKind;

use super::RULE;
use crate::model::{Finding, RepairAction, Severity};
use crate::rules::{AnalysedHook, AnalysedStep};

pub(super) fn check(run: AnalysedHook) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_call_operator(run));
    for at in run.steps().filter(|at| at.step.text.is_posix()) {
        findings.extend(check_cmd_switch(at));
        findings.extend(check_nul_redirect(at));
    }
    findings
}

fn check_call_operator(run: AnalysedHook) -> Option<Finding> {
    let command = &run.analysis.command;
    let rest = command
        .text
        .trim_start()
        .strip_prefix('&')
        .filter(|_| command.is_posix() && command.parsed.root.is_ok())?;
    let span = 0..command.text.len() - rest.trim_start().len();
    let finding = run.command_finding(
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

fn check_nul_redirect(at: AnalysedStep) -> Option<Finding> {
    let is_nul = |text: &str| text.eq_ignore_ascii_case("nul");
    let mut targets = at
        .step
        .redirects
        .iter()
        .filter(|(kind, _)| matches!(kind, RedirectKind::Write(_)));
    let (_, target) = targets.find(|(_, target)| target.text().is_some_and(is_nul))?;
    let message = "To a Unix shell NUL is an ordinary name, so this leaves a file of that name in your project.";
    let finding = at
        .finding(&RULE, &target.word.span, message)
        .with_advice("Write /dev/null.");
    let finding = finding.cap_severity_if(Severity::Warning, at.context.target.os() != Os::Windows);
    Some(
        finding.with_repair(
            at.edit_action([TextEdit::replace(target.word.span.clone(), "/dev/null")]),
        ),
    )
}

/// Git Bash takes `/c` for a path and rewrites it. cmd.exe then starts interactively, and runs the payload.
fn check_cmd_switch(at: AnalysedStep) -> Option<Finding> {
    let (step, text) = (at.step, &at.step.text);
    let is_converted = || at.context.target.os() == Os::Windows && !text.text.contains("MSYS");
    let words = step
        .arguments
        .get(1..)
        .filter(|_| program_name(step.name()) == "cmd" && is_converted())?;
    let is_switch = |word: &str| word.len() == 2 && word.starts_with('/');
    let switches: Vec<_> = words
        .iter()
        .take_while(|word| word.text().is_some_and(is_switch))
        .collect();
    let last = switches
        .last()
        .filter(|last| last.text().is_some_and(|it| it.eq_ignore_ascii_case("/c")))?;
    let rest = words.get(switches.len())?.word.span.start..words.last()?.word.span.end;
    let (layer, inner) = (at.first_word_span().start..rest.start, text.slice(&rest));
    let is_batch = |word: &str| {
        [".cmd", ".bat"]
            .iter()
            .any(|ending| word.to_ascii_lowercase().ends_with(ending))
    };
    let splices = match inner.strip_prefix("\"\"").filter(|_| inner.ends_with('"')) {
        // cmd.exe's own doubled quotes: ""x.cmd" a"
        Some(doubled) if doubled.split('"').next().is_some_and(is_batch) => {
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
    let finding = at.finding(
        &RULE,
        &(at.first_word_span().start..last.word.span.end),
        message,
    );
    Some(
        finding
            .with_advice("Run the batch file by its path, without cmd.")
            .with_repair(at.edit_action(splices)),
    )
}
