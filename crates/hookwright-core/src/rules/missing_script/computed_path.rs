//! A script that is not there, and whose path only the reader of the hook's code works out.

use super::paths::is_build_product;
use super::rule::RULE;
use crate::analysis::behaviour::{Fact, FactKind, Handling};
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    analysed_hook
        .facts()
        .find_map(|fact| check_fact(analysed_hook, fact))
}

fn check_fact(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::StartsAbsentScript(path) = &fact.kind else {
        return None;
    };
    let in_plugin = path.strip_prefix(&analysed_hook.hook.plugin()?.root).ok()?;
    let in_plugin = in_plugin.to_string_lossy().replace('\\', "/");
    if !fact.reach.is_sure() || fact.handling == Handling::Fallback || is_build_product(&in_plugin)
    {
        return None;
    }
    let message = format!("This starts {in_plugin}, which the plugin does not have.");
    let finding = analysed_hook.finding_at(&RULE, &fact.place, message);
    Some(
        finding
            .with_advice("Add the script, or correct the path.")
            .cap_severity(Severity::Warning),
    )
}
