//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "not-portable",
    severity: Error,
    summary: "The script works on one operating system only",
    unattended: Unattended::Allowed,
}
