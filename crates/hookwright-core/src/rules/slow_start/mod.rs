//! A start that costs more than the hook itself. What only a run can show is found by `fire` and `test`.

mod detours;
mod registry;
mod rule;
mod uv_project;

pub use self::detours::detour_of;
pub use self::rule::RULE;
use super::context::RuleContext;
use crate::model::Finding;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.steps() {
        if analysed.hook.is_async() {
            continue;
        }
        // A runner that the launcher would skip is reported below, with that repair.
        findings.extend(registry::check(analysed).filter(|_| !detours::skips_runner(analysed)));
        findings.extend(uv_project::check(analysed));
    }
    findings.extend(context.analysed_hooks().filter_map(detours::check));
    findings
}
