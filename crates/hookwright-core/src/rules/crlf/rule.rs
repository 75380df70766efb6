//! The rule's declaration.

use crate::model::{StartFailure, Unattended};
use crate::rules::declaration::rule;

rule! {
    id: "crlf",
    severity: Error,
    summary: "A script has Windows line ends",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}
