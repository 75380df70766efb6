//! The rule's declaration.

use hookwright_protocol::program_name;

use crate::model::{StartFailure, Unattended};
use crate::rules::declaration::rule;
use crate::target::ProgramStatus;

rule! {
    id: "missing-tool",
    severity: Error,
    summary: "A program that the hook needs is not installed",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

/// The words by which findings about one program are grouped.
pub(super) fn cause(program: &str, status: &ProgramStatus) -> String {
    let name = program_name(program);
    match status {
        ProgramStatus::Broken(..) => format!("{name} does not work"),
        ProgramStatus::OffPath(_) => format!("{name} is not on the host's PATH"),
        _ => format!("{name} is not installed"),
    }
}
