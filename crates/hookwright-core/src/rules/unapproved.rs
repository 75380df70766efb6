//! A hook that its host skips until the user approves it.

use std::rc::Rc;

use super::context::RuleContext;
use super::declaration::rule;
use crate::model::{Approval, Finding, Hook, LoadState, Severity};

rule! {
    id: "unapproved",
    severity: Error,
    summary: "The host skips the hook, without a word, until you approve it",
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let is_listed = |hook: &&Rc<Hook>| {
        hook.load_state == LoadState::Loaded && context.host.event(&hook.event).is_some()
    };
    context
        .declared
        .iter()
        .filter(is_listed)
        .filter_map(|hook| check_hook(context, hook))
        .collect()
}

fn check_hook(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let host = context.host.display_name();
    let approve = context.host.how_to_approve();
    let of_entry =
        |message: String| Finding::for_hook(&RULE, hook, hook.location(&hook.entry.span), message);
    // What holds for a whole file is shown once, however many hooks it has.
    let of_file = |message: String| Finding {
        event: None,
        ..Finding::for_hook(&RULE, hook, hook.location(&(0..0)), message)
    };
    Some(match hook.approval {
        Approval::NotNeeded | Approval::Given | Approval::Unknown => return None,
        Approval::Missing if hook.plugin().is_some() => of_file(format!(
            "This plugin has hooks that you have not approved, and {host} skips them."
        ))
        .with_advice(approve),
        Approval::Missing => of_entry(format!(
            "You have not approved this hook, so {host} skips it."
        ))
        .with_advice(approve),
        Approval::HookChanged if hook.plugin().is_none() => of_entry(format!(
            "This hook has changed or moved since you approved it, so {host} skips it."
        ))
        .with_advice(approve),
        Approval::HookChanged | Approval::PluginChanged => of_file(format!(
            "This plugin has changed since you approved its hooks, so {host} skips them."
        ))
        .with_advice(approve),
        Approval::Unapprovable => of_file(format!(
            "This plugin holds a link or a file that cannot be read, so {host} refuses its hooks."
        ))
        .with_cause("the plugin cannot be approved")
        .with_advice("Remove that from the plugin's folder, or install the plugin again."),
        Approval::UntrustedProject => {
            of_file(format!(
                "You have not told {host} to trust this project, so it does not read these hooks."
            ))
            .with_cause("the project is not trusted")
            .with_advice(format!(
                "If you do trust it, say so when {host} asks. {approve}"
            ))
            // The project's files alone do not show that its user has this host.
            .cap_severity_if(
                Severity::Warning,
                !context.files.exists(&context.inventory.config_dir)
                    || context.inventory.loads_only_elsewhere(hook),
            )
        }
    })
}
