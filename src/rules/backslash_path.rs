//! A path written with backslashes, which a Unix shell eats and a Unix system does not know.

use hookwright_run::machine::Os;

use super::{At, Scene, rule};
use crate::document::Splice;
use crate::finding::Finding;
use crate::trace::Argument;

rule!(
    "backslash-path",
    Error,
    "A path has backslashes, which the shell removes"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let words = scene.steps().flat_map(|at| {
        let targets = at.step.redirects.iter().map(|(_, target)| target);
        at.step
            .arguments
            .iter()
            .chain(targets)
            .map(move |argument| (at, argument))
    });
    words
        .filter_map(|(at, argument)| of_word(at, argument))
        .collect()
}

fn of_word(at: At, argument: &Argument) -> Option<Finding> {
    let (given, meant) = (
        argument.text()?,
        argument
            .meant
            .as_deref()
            .filter(|_| !argument.separators.is_empty())?,
    );
    let is_eaten =
        given.replace('\\', "/") != meant.replace('\\', "/") && argument.literal_roots.is_empty();
    let is_windows = at.site.machine.os() == Os::Windows;
    if (is_windows && !is_eaten)
        || !is_path(at, argument, meant)
        || at.site.files.exists(given.as_ref())
    {
        return None;
    }
    let message = if is_eaten {
        "The shell removes the backslashes from this path, so the file is not found."
    } else {
        "Backslashes separate folders only on Windows, so this file is not found."
    };
    let splices: Vec<_> = argument
        .separators
        .iter()
        .map(|span| Splice::replace(span.clone(), "/"))
        .collect();
    let finding = at.finding(&RULE, &argument.word.span, message);
    Some(
        finding
            .advise("Write forward slashes, which work on Windows too.")
            .repair(at.edit(splices)),
    )
}

/// A regular expression has backslashes too. So a word counts only if it names the script, a drive or a real file.
fn is_path(at: At, argument: &Argument, meant: &str) -> bool {
    if matches!(meant.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic()) {
        let starts_code = std::ptr::eq(argument, &at.step.arguments[0]) || at.step.script.is_some();
        return at.site.machine.os() == Os::Windows
            && (starts_code || !matches!(at.step.name(), "grep" | "sed" | "echo"));
    }
    match at
        .step
        .script
        .as_ref()
        .filter(|script| std::ptr::eq(at.word_of(script), argument))
    {
        Some(script) => script.bytes.is_some() || super::relative_path::intended(at).is_some(),
        None => at.anchored(meant).is_some() && at.site.files.exists(meant.as_ref()),
    }
}
