//! The rule's declaration.

use crate::model::Unattended;
use crate::rules::declaration::rule;

rule! {
    id: "untranslated",
    severity: Error,
    summary: "The hook is written for Claude Code, and this host gives it other input or misreads its answer",
    unattended: Unattended::Allowed,
}

// The causes of its findings, by which `impact` tells what becomes of a guard.
pub const FINDS_NOTHING: &str = "it looks for Claude Code's input";
pub const CRASHES: &str = "it crashes on this host's input";
pub const LOSES_REFUSAL: &str = "this host does not hear its no";
pub const LOSES_TEXT: &str = "the model never gets its text";
