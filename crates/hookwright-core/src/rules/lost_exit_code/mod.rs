//! A guard's exit code 2 that never reaches the host.

mod ignored;
mod replaced;
mod rule;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = context.check_as_written(replaced::check);
    findings.extend(ignored::check(context));
    findings
}
