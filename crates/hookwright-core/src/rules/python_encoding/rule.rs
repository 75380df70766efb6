//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "python-encoding",
    severity: Error,
    summary: "On Windows, Python misreads, or cannot print, accented and non-Latin text",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

pub(super) const CAUSE: &str = "Python garbles accents and emoji";
