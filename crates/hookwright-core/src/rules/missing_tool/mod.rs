//! A program that the command or its script needs, and that is not installed.

mod absent;
mod batch_without_bash;
mod given_up;
mod rule;
mod subprocess;
mod supply;
mod unix_only;
mod unportable;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = absent::check(context);
    findings.extend(given_up::check(context));
    findings.extend(batch_without_bash::check(context));
    findings.extend(context.analysed_hooks().flat_map(unix_only::check));
    findings.extend(context.analysed_hooks().flat_map(subprocess::check));
    if context.is_for_author() {
        findings.extend(unportable::check(context));
    }
    findings
}
