//! Findings as GitHub's workflow commands, which become annotations.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hookwright_core::model::Severity;

use super::{cause, sanitise};
use crate::commands::check::causes::Cause;

/// One line for each cause. GitHub shows only the first few annotations of a step, so errors come first.
pub fn annotations(causes: &[Cause<'_>]) -> String {
    let mut text = String::new();
    let root = repository_root();
    for (severity, command) in [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Note, "notice"),
    ] {
        for cause in causes.iter().filter(|cause| cause.severity() == severity) {
            let finding = cause.first();
            let location = &finding.location;
            let [(line, column), (end_line, end_column)] = [location.span.start, location.span.end]
                .map(|offset| location.line_and_column(offset));
            let file = escape_property(&with_forward_slashes(
                location.file.strip_prefix(&root).unwrap_or(&location.file),
            ));
            // Columns are refused on an annotation of several lines.
            let columns = if line == end_line {
                format!(",col={column},endColumn={end_column}")
            } else {
                String::new()
            };
            let rule = finding.rule.id;
            let mut parts = vec![finding.message.clone(), finding.advice.clone()];
            parts.extend(cause::notes(cause));
            parts.retain(|part| !part.is_empty());
            let message = sanitise(&parts.join(" ")).replace('%', "%25");
            let _ = writeln!(
                text,
                "::{command} file={file},line={line},endLine={end_line}{columns},title={rule}::{message}"
            );
        }
    }
    text
}

/// The folder from which GitHub reads paths: the top of the repository that holds the working directory.
pub(super) fn repository_root() -> PathBuf {
    let working_dir = std::env::current_dir()
        .and_then(dunce::canonicalize)
        .unwrap_or_default();
    working_dir
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&working_dir)
        .to_owned()
}

pub(super) fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

fn escape_property(text: &str) -> String {
    sanitise(text)
        .replace('%', "%25")
        .replace(':', "%3A")
        .replace(',', "%2C")
}
