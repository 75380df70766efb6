//! Input that a hook expects where no host puts it.

mod code;
mod fields;
mod rule;
mod variables;

pub use self::rule::RULE;
use super::context::RuleContext;
use crate::model::Finding;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = context.check_as_written(variables::check);
    findings
        .extend(context.check_as_written(|hook| [fields::check(hook), code::check(hook)].concat()));
    findings
}
