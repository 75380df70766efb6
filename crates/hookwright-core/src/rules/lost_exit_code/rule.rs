//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "lost-exit-code",
    severity: Error,
    summary: "The exit code with which a hook says no does not reach the host",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}
