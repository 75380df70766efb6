//! Findings as GitHub's workflow commands, which become annotations.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hookwright_core::model::{Finding, Severity};

use super::check::full_message;
use super::sanitise;

/// GitHub shows only the first few of a step, so errors come first.
pub fn annotations(findings: &[Finding]) -> String {
    let (mut text, top) = (String::new(), repository_root());
    for (severity, command) in [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Note, "notice"),
    ] {
        for finding in findings
            .iter()
            .filter(|finding| finding.severity == severity)
        {
            let place = &finding.location;
            let [(line, column), (end_line, end_column)] =
                [place.span.start, place.span.end].map(|at| place.line_and_column(at));
            let file = escape_property(&with_forward_slashes(
                place.file.strip_prefix(&top).unwrap_or(&place.file),
            ));
            // Columns are refused on an annotation of several lines.
            let columns = if line == end_line {
                format!(",col={column},endColumn={end_column}")
            } else {
                String::new()
            };
            let (rule, message) = (finding.rule.id, full_message(finding).replace('%', "%25"));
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
    let here = std::env::current_dir()
        .and_then(dunce::canonicalize)
        .unwrap_or_default();
    here.ancestors()
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&here)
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
