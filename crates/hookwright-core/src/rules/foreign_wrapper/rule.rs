//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "foreign-wrapper",
    severity: Error,
    summary: "win-hooks has rewritten the hook, and may have changed what it does",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}
