//! Which word of a step names its code, and what the look of that path says.

use crate::analysis::Argument;
use crate::rules::context::AnalysedStep;

const BUILD_FOLDERS: [&str; 7] = [
    "dist",
    "build",
    "out",
    "target",
    "node_modules",
    ".venv",
    "venv",
];

/// `__SCRIPTS_DIR__`, `{{ROOT}}`, `/path/to/` and their like.
pub(super) fn is_placeholder(path: &str) -> bool {
    let is_token = |part: &str| {
        part.len() > 4
            && part.starts_with("__")
            && part.ends_with("__")
            && !part.contains(char::is_lowercase)
    };
    let is_variable_name = |first: &str| {
        first.contains('_') && first.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    path.split('/').any(is_token)
        || path
            .split_once('/')
            .is_some_and(|(first, _)| is_variable_name(first))
        || path.contains("{{")
        || path.contains("/path/to/")
        || path.contains('<')
}

pub(super) fn is_build_product(path: &str) -> bool {
    path.split('/').any(|part| BUILD_FOLDERS.contains(&part))
}

/// The word that names the code: the script's, or else the first that looks like one.
pub(super) fn code_argument<'a>(analysed: AnalysedStep<'a>) -> Option<&'a Argument> {
    let is_path = |argument: &&Argument| {
        argument
            .intended_value
            .as_deref()
            .is_some_and(|word| word.contains('/'))
    };
    let is_interpreter = analysed.step.runtime().is_some()
        || matches!(analysed.step.name(), "sh" | "." | "source" | "bun");
    let is_flag = |argument: &&Argument| argument.text().is_some_and(|word| word.starts_with('-'));
    let has_code = analysed.step.has_argument("-c") || analysed.step.has_argument("-e");
    match &analysed.step.script {
        Some(script) => Some(analysed.script_argument(script)),
        None if is_interpreter => analysed
            .step
            .arguments
            .iter()
            .skip(1)
            .find(|word| !is_flag(word) && !has_code)
            .filter(is_path),
        None => analysed.step.arguments.first().filter(is_path),
    }
}
