//! A program that the command or its script needs, and that is not installed.

mod absent;
mod rule;
mod unportable;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = absent::check(context);
    if context.is_for_author() {
        findings.extend(unportable::check(context));
    }
    findings
}
