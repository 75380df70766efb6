//! The rule's declaration.

use crate::rules::declaration::rule;

rule! {
    id: "slow-start",
    severity: Warning,
    summary: "The agent waits for a hook that is slow to start or to answer",
}
