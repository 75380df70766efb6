//! A path written with backslashes, which a Unix shell eats and a Unix system does not know.

use hookwright_protocol::Os;
use hookwright_syntax::document::TextEdit;

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::relative_script::intended_relative_script;
use crate::analysis::Argument;
use crate::model::{Finding, StartFailure, Unattended};

rule! {
    id: "backslash-path",
    severity: Error,
    summary: "A path has backslashes, which the shell removes",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.steps() {
        let targets = analysed.step.redirects.iter().map(|(_, target)| target);
        for argument in analysed.step.arguments.iter().chain(targets) {
            findings.extend(check_word(analysed, argument));
        }
    }
    findings
}

fn check_word(analysed: AnalysedStep, argument: &Argument) -> Option<Finding> {
    if argument.backslash_separators.is_empty() {
        return None;
    }
    let given = argument.text()?;
    let meant = argument.intended_value.as_deref()?;
    let is_eaten = given.replace('\\', "/") != meant.replace('\\', "/")
        && argument.unexpanded_roots.is_empty();
    let is_windows = analysed.context.target.os() == Os::Windows;
    if (is_windows && !is_eaten)
        || !is_path(analysed, argument, meant)
        || analysed.context.files.exists(given.as_ref())
    {
        return None;
    }
    let message = if is_eaten {
        "The shell removes the backslashes from this path, so the file is not found."
    } else {
        "Backslashes separate folders only on Windows, so this file is not found."
    };
    let edits: Vec<_> = argument
        .backslash_separators
        .iter()
        .map(|span| TextEdit::replace(span.clone(), "/"))
        .collect();
    let finding = analysed.finding(&RULE, &argument.word.span, message);
    Some(
        finding
            .with_advice("Write forward slashes, which work on Windows too.")
            .with_repair(analysed.edit_action(edits)),
    )
}

/// A regular expression has backslashes too. So a word counts only if it names the script, a drive or a real file.
fn is_path(analysed: AnalysedStep, argument: &Argument, meant: &str) -> bool {
    if matches!(meant.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic()) {
        let starts_code =
            std::ptr::eq(argument, &analysed.step.arguments[0]) || analysed.step.script.is_some();
        return analysed.context.target.os() == Os::Windows
            && (starts_code || !matches!(analysed.step.name(), "grep" | "sed" | "echo"));
    }
    match analysed
        .step
        .script
        .as_ref()
        .filter(|script| std::ptr::eq(analysed.script_argument(script), argument))
    {
        Some(script) => script.bytes.is_some() || intended_relative_script(analysed).is_some(),
        None => {
            analysed.anchor_at_root(meant).is_some()
                && analysed.context.files.exists(meant.as_ref())
        }
    }
}
