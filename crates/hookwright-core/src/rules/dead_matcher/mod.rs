//! A matcher or condition that never lets its hook run.

mod rule;
mod second_shell;
mod unmatched;
mod wider_matcher;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = unmatched::check(context);
    findings.extend(second_shell::check(context));
    findings
}
