//! A hook for `Bash` alone, on a host that has a second tool for shell commands.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_protocol::keys::{entry, layout};

use super::rule::RULE;
use super::wider_matcher::WiderMatchers;
use crate::hosts::MatcherSubject;
use crate::hosts::runtime::EventKind;
use crate::model::{Finding, Hook, Severity};
use crate::rules::context::RuleContext;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let Some(tool) = context
        .host
        .second_shell_tool(context.inventory, context.target)
    else {
        return Vec::new();
    };
    let bash = context.host.spec().tools.shell;
    // Many hooks share one matcher.
    let mut matches = HashMap::default();
    let mut for_bash_alone = Vec::new();
    let mut covered = HashSet::default();
    for hook in context.declared {
        if context
            .host
            .event(&hook.event)
            .is_none_or(|event| event.matcher_subject != MatcherSubject::Tool)
        {
            continue;
        }
        let [matches_bash, matches_tool] =
            *matches.entry(hook.matcher_text()).or_insert_with(|| {
                let matcher = context
                    .host
                    .matcher(hook.matcher_text(), MatcherSubject::Tool);
                [bash, tool].map(|name| matcher.matches(name))
            });
        let condition = hook
            .condition()
            .map(|rule| rule.split('(').next().unwrap_or(rule));
        // An author's condition is about one tool's commands on purpose. The user still needs to know what it leaves.
        let is_spared = context.is_for_author() && matches_tool;
        let allows = |name| condition.is_none_or(|only| only == name);
        let sees_bash = matches_bash && allows(bash);
        let sees_tool = matches_tool && allows(tool);
        if sees_bash && !sees_tool && !is_spared {
            for_bash_alone.push((hook, matches_tool));
        } else if sees_tool && !sees_bash {
            covered.insert((&hook.file.hook_source.name, &hook.event));
        }
    }
    // An author who wrote a hook for the other tool alone has thought of it.
    for_bash_alone
        .retain(|(hook, _)| !covered.contains(&(&hook.file.hook_source.name, &hook.event)));
    let mut findings: Vec<_> = for_bash_alone
        .into_iter()
        .filter_map(|(hook, by_condition)| missed_shell_finding(context, hook, tool, by_condition))
        .collect();
    if !context.is_for_author() {
        offer_wider_matchers(context, tool, &mut findings);
    }
    findings
}

fn offer_wider_matchers(context: &RuleContext, tool: &str, findings: &mut [Finding]) {
    let mut guards: Vec<_> = findings
        .iter_mut()
        .filter(|finding| finding.severity == Severity::Warning)
        .filter_map(|finding| Some((finding.hook.clone()?, finding)))
        .collect();
    let matchers = WiderMatchers::new(context, tool, guards.iter().map(|(hook, _)| hook));
    for (hook, finding) in &mut guards {
        match matchers.repair_for(hook) {
            Ok(repair) => {
                finding.advice += &format!(
                    " Or match {}|{tool}: the hook then sees those commands, though it may not understand them.",
                    context.host.spec().tools.shell
                );
                finding.repairs.push(repair.into());
            }
            Err(obstacle) => finding.obstacle = Some(obstacle),
        }
    }
}

fn missed_shell_finding(
    context: &RuleContext,
    hook: &Rc<Hook>,
    tool: &str,
    by_condition: bool,
) -> Option<Finding> {
    let tools = &context.host.spec().tools;
    let (part, node, authors_edit) = if by_condition {
        (
            "condition",
            hook.entry.get(entry::CONDITION)?,
            format!("Add a second hook whose `if` is {tool}(...)"),
        )
    } else {
        (
            "matcher",
            hook.matcher.as_ref()?,
            format!("Match {}|{tool}", tools.shell),
        )
    };
    let message = format!(
        "The {part} `{}` misses the shell commands that go through {}'s {tool} tool.",
        node.as_str()?,
        context.host.display_name()
    );
    let switch = tools.powershell.as_ref()?.switch_variable;
    let advice = if context.is_for_author() {
        format!(
            "{authors_edit}, if the hook understands {tool} commands. {switch}=0 turns that tool off."
        )
    } else {
        switch_advice(context, switch)
    };
    let kind = context.host.event(&hook.event)?.kind;
    let guards = matches!(kind, EventKind::BeforeTool | EventKind::Permission);
    let severity = if guards {
        Severity::Warning
    } else {
        Severity::Note
    };
    let finding = Finding::for_hook(&RULE, hook, hook.location(&node.span), message)
        .with_cause(format!("{tool} commands go round the hook"))
        .with_advice(advice);
    Some(Finding {
        severity,
        ..finding
    })
}

/// Settings outweigh the host's own environment, and a project's outweigh the user's.
fn switch_advice(context: &RuleContext, switch: &str) -> String {
    let inventory = context.inventory;
    if inventory.environment.iter().any(|(name, _)| name == switch) {
        return format!(
            "Turn that tool off: set {switch} to \"0\" in each settings file whose \"env\" has it."
        );
    }
    format!(
        "Turn that tool off: put \"env\": {{\"{switch}\": \"0\"}} into {}.",
        inventory.config_dir.join(layout::SETTINGS).display()
    )
}
