//! The rule's declaration.

use crate::model::{StartFailure, Unattended};
use crate::rules::declaration::rule;

rule! {
    id: "wrong-shell",
    severity: Error,
    summary: "The command is written for another shell than the one that runs it",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::AnyExitCode,
}
