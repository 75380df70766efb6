//! The rule's declaration.

use crate::model::{StartFailure, Unattended};
use crate::rules::declaration::rule;

rule! {
    id: "missing-script",
    severity: Error,
    summary: "The script that the hook runs does not exist",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
    reports_missing_files: true,
}
