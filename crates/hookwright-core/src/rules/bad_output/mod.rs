//! Output that the host refuses or ignores. What only a run can show is found by `fire` and `test`.

mod answers;
mod event_name;
mod rule;
mod stray_in_shell;

pub use self::rule::RULE;
use super::context::RuleContext;
use crate::model::Finding;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = context.check_as_written(stray_in_shell::check);
    findings.extend(context.check_as_written(answers::check));
    findings
}
