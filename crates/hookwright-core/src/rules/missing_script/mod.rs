//! A script that is not there.

mod absent;
mod computed_path;
mod installed_path;
mod other_folder;
mod paths;
mod redirect_folder;
mod rule;
mod unshipped;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings: Vec<_> = context
        .steps()
        .filter_map(absent::check_absent_script)
        .collect();
    findings.extend(
        context
            .steps()
            .filter_map(absent::check_other_hosts_variable),
    );
    findings.extend(
        context
            .steps()
            .filter_map(other_folder::check_subfolder_start),
    );
    findings.extend(context.steps().filter_map(absent::check_link_as_text));
    findings.extend(context.steps().filter_map(installed_path::check_step));
    findings.extend(context.analysed_hooks().filter_map(computed_path::check));
    findings.extend(redirect_folder::check(context));
    if context.is_for_author() {
        findings.extend(unshipped::check(context));
    }
    findings
}
