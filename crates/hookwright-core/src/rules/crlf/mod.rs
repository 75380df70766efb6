//! Windows line ends in a script.

mod errexit;
mod here_document;
mod rule;
mod scripts;
mod unpinned;
mod unresolved;

use super::context::RuleContext;
use crate::model::{ConfigFaultKind, Finding, Severity};

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = scripts::check(context);
    findings.extend(context.config_fault_findings(
        &RULE,
        ConfigFaultKind::LineEnds,
        Severity::Note,
    ));
    if context.is_for_author() {
        findings.extend(unpinned::check(context));
    }
    findings
}
