//! The rule's declaration.

use crate::rules::declaration::rule;

rule! {
    id: "bad-output",
    severity: Error,
    summary: "The host cannot use what the hook prints, so its decision is lost",
    has_safe_fix: true,
}
