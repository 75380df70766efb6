//! The rule's declaration.

use crate::rules::declaration::rule;

rule! {
    id: "dead-matcher",
    severity: Error,
    summary: "The matcher matches nothing, so the hook never runs",
    has_safe_fix: true,
}
