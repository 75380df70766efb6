//! An exit code 2 on an event where only a decision in JSON refuses.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use hookwright_protocol::EventKind;
use hookwright_protocol::answer::{permission_refusal_example, refusal};
use hookwright_protocol::keys::answer::{BEHAVIOR, DECISION};

use super::rule::RULE;
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, RuleContext};
use crate::rules::shared::exit_code::can_exit_2;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    context.check_as_written(|analysed_hook| Vec::from_iter(check_hook(context, analysed_hook)))
}

/// There is no repair: a refusal that has never counted would start to turn the user's calls down unasked.
fn check_hook(context: &RuleContext, analysed_hook: AnalysedHook) -> Option<Finding> {
    let (host, event) = (
        analysed_hook.context.host,
        analysed_hook.hook.known_event()?,
    );
    let is_translated = analysed_hook
        .hook
        .wrapper()
        .is_some_and(|wrapper| wrapper.wrapped.options.block_as_json);
    if !analysed_hook.can_block() || event.blocks_on_exit_2 || is_translated {
        return None;
    }
    let scripts = || {
        analysed_hook
            .steps()
            .filter_map(|analysed| analysed.step.script.as_ref())
            .filter(|script| !script.is_binary())
    };
    let sources: Vec<&[u8]> = scripts()
        .filter_map(|script| script.bytes.as_deref())
        .chain([analysed_hook.analysis.command.text.as_bytes()])
        .collect();
    let is_permission = event.kind == EventKind::Permission;
    let key = if is_permission { BEHAVIOR } else { DECISION };
    let decides_in_json = sources
        .iter()
        .any(|source| String::from_utf8_lossy(source).contains(key));
    if decides_in_json || !sources.iter().any(|source| can_exit_2(source)) {
        return None;
    }
    // A script that serves several events may keep its exit code 2 for the others.
    let is_shared = scripts().any(|script| {
        events_by_script(context)
            .get(&script.path)
            .is_some_and(|events| events.len() > 1)
    });
    let message = format!(
        "This hook says no with exit code 2, which {} ignores on {}, so its refusal is lost.",
        host.display_name(),
        event.name
    );
    let earlier = host.spec().event_of_kind(EventKind::BeforeTool)?;
    let advice = if is_permission {
        format!(
            "Have it print {}, or move it to {}.",
            permission_refusal_example(event.name),
            earlier.name
        )
    } else {
        format!(
            "Have it print {}.",
            refusal(Some(host.name()), Some(event.name), "WHY")?
        )
    };
    let finding = analysed_hook.command_finding(
        &RULE,
        &(0..analysed_hook.analysis.command.text.len()),
        message,
    );
    Some(
        finding
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, is_shared),
    )
}

/// The events on which each script runs, among all the host's hooks.
fn events_by_script<'a>(context: &'a RuleContext) -> &'a HashMap<PathBuf, HashSet<String>> {
    context.across_batches.events_by_script.get_or_init(|| {
        let mut by_script = HashMap::<_, HashSet<_>>::default();
        context.visit_all_hooks(|analysed_hook| {
            for script in analysed_hook
                .steps()
                .filter_map(|analysed| analysed.step.script.as_ref())
            {
                by_script
                    .entry(script.path.clone())
                    .or_default()
                    .insert(analysed_hook.hook.event.clone());
            }
        });
        by_script
    })
}
