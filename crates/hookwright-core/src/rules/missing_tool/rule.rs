//! The rule's declaration.

use crate::model::{StartFailure, Unattended};
use crate::rules::declaration::rule;

rule! {
    id: "missing-tool",
    severity: Error,
    summary: "A program that the hook needs is not installed",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}
