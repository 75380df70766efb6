//! The rule's declaration.

use crate::rules::declaration::rule;

rule! {
    id: "phantom-input",
    severity: Error,
    summary: "The hook reads its input from a variable, field or argument that no host gives it",
}
