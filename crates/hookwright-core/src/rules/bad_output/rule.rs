//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "bad-output",
    severity: Error,
    summary: "The host cannot use what the hook prints, so its decision is lost",
    unattended: Unattended::ThroughLauncher,
    has_safe_fix: true,
}
