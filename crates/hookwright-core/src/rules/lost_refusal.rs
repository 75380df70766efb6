//! A hook that means to refuse, in a way that its host does not take for a no.

use super::declaration::rule;

rule! {
    id: "lost-refusal",
    severity: Error,
    summary: "The hook means to refuse and does not, or its reason never reaches the model",
}
