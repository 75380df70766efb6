//! What the plugin win-hooks has left on a machine, in both of its generations.

mod leftovers;
mod original;
mod rewritten;
mod rule;
mod settings;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings: Vec<_> = context
        .declared
        .iter()
        .filter_map(|hook| rewritten::check_hook(context, hook))
        .collect();
    findings.extend(rewritten::check_overwritten_scripts(context));
    if !context.is_for_author() {
        findings.extend(
            leftovers::check(context)
                .into_iter()
                .chain(settings::check(context)),
        );
    }
    // While it is enabled, win-hooks would undo each repair at the next prompt.
    let mut plugins = context.inventory.plugins.iter();
    if let Some(active) =
        plugins.find(|plugin| plugin.id.contains("win-hooks") && plugin.enabled == Some(true))
    {
        for finding in findings
            .iter_mut()
            .filter(|finding| !finding.repairs.is_empty())
        {
            finding.repairs.clear();
            finding.advice = format!(
                "Disable or uninstall the plugin {} first, and then run `hookwright patch`.",
                active.id
            );
        }
    }
    findings
}
