//! A program that the command or its script needs, and that is not installed.

mod absent;
mod batch_without_bash;
mod given_up;
mod rule;
mod subprocess;
mod supply;
mod unix_only;
mod unportable;

use std::rc::Rc;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = absent::check(context);
    let without_bash = batch_without_bash::check(context);
    // Such a batch file's own search for bash is the same fault.
    let is_same_fault = |one: &Finding, other: &Finding| {
        one.hook.as_ref().map(Rc::as_ptr) == other.hook.as_ref().map(Rc::as_ptr)
            && one.install_command == other.install_command
    };
    let mut given_up = given_up::check(context);
    given_up.retain(|finding| {
        !without_bash
            .iter()
            .any(|other| is_same_fault(finding, other))
    });
    findings.extend(given_up);
    findings.extend(without_bash);
    findings.extend(context.analysed_hooks().flat_map(unix_only::check));
    findings.extend(context.analysed_hooks().flat_map(subprocess::check));
    if context.is_for_author() {
        findings.extend(unportable::check(context));
    }
    findings
}
