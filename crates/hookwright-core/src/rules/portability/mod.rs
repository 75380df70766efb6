//! Variants of the rules that only an author can be told: what users will receive, on machines that are not here.

mod line_ends;
mod old_bash;
mod tools;
mod unshipped_script;

use super::RuleContext;
use crate::model::Finding;

pub(super) use unshipped_script::{code_argument, explains_absence};

pub(super) fn check(scene: &RuleContext) -> Vec<Finding> {
    if scene.target.system().is_none() {
        return Vec::new();
    }
    [
        unshipped_script::check,
        line_ends::check,
        old_bash::check,
        tools::check,
    ]
    .iter()
    .flat_map(|check| check(scene))
    .collect()
}
