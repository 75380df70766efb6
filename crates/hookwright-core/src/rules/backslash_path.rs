//! A path written with backslashes, which a Unix shell eats and a Unix system does not know.

use hookwright_protocol::Os;
use hookwright_syntax::document::TextEdit;

use super::{AnalysedStep, RuleContext, rule};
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

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let words = scene.steps().flat_map(|at| {
        let targets = at.step.redirects.iter().map(|(_, target)| target);
        at.step
            .arguments
            .iter()
            .chain(targets)
            .map(move |argument| (at, argument))
    });
    words
        .filter_map(|(at, argument)| check_word(at, argument))
        .collect()
}

fn check_word(at: AnalysedStep, argument: &Argument) -> Option<Finding> {
    let (given, meant) = (
        argument.text()?,
        argument
            .intended_value
            .as_deref()
            .filter(|_| !argument.backslash_separators.is_empty())?,
    );
    let is_eaten = given.replace('\\', "/") != meant.replace('\\', "/")
        && argument.unexpanded_roots.is_empty();
    let is_windows = at.context.target.os() == Os::Windows;
    if (is_windows && !is_eaten)
        || !is_path(at, argument, meant)
        || at.context.files.exists(given.as_ref())
    {
        return None;
    }
    let message = if is_eaten {
        "The shell removes the backslashes from this path, so the file is not found."
    } else {
        "Backslashes separate folders only on Windows, so this file is not found."
    };
    let splices: Vec<_> = argument
        .backslash_separators
        .iter()
        .map(|span| TextEdit::replace(span.clone(), "/"))
        .collect();
    let finding = at.finding(&RULE, &argument.word.span, message);
    Some(
        finding
            .with_advice("Write forward slashes, which work on Windows too.")
            .with_repair(at.edit_action(splices)),
    )
}

/// A regular expression has backslashes too. So a word counts only if it names the script, a drive or a real file.
fn is_path(at: AnalysedStep, argument: &Argument, meant: &str) -> bool {
    if matches!(meant.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic()) {
        let starts_code = std::ptr::eq(argument, &at.step.arguments[0]) || at.step.script.is_some();
        return at.context.target.os() == Os::Windows
            && (starts_code || !matches!(at.step.name(), "grep" | "sed" | "echo"));
    }
    match at
        .step
        .script
        .as_ref()
        .filter(|script| std::ptr::eq(at.script_argument(script), argument))
    {
        Some(script) => {
            script.bytes.is_some() || super::relative_path::intended_script(at).is_some()
        }
        None => at.anchor_at_root(meant).is_some() && at.context.files.exists(meant.as_ref()),
    }
}
