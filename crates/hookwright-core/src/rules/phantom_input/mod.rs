//! Input that a hook expects where no host puts it.

mod code;
mod fields;
mod rule;
mod variables;

pub use self::rule::RULE;
use super::context::RuleContext;
use crate::model::Finding;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = variables::check(context);
    for analysed_hook in context.analysed_hooks() {
        findings.extend(fields::check(analysed_hook));
        findings.extend(code::check(analysed_hook));
    }
    findings
}
