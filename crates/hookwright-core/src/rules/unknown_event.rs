//! Hooks under a name that is none of the host's events.

use std::rc::Rc;

use hookwright_syntax::document::{Member, Syntax, TextEdit};

use super::context::RuleContext;
use super::declaration::rule;
use super::shared::event_name::{could_be_newer_event, normalize_event_name};
use super::shared::other_host::{pointer_to_port, same_event};
use crate::hosts::{HOSTS, Host};
use crate::model::{ConfigFaultKind, Finding, Hook, RepairAction, Severity};

rule! {
    id: "unknown-event",
    severity: Error,
    summary: "The host has no event of this name, so the hook never runs",
    has_safe_fix: true,
}

const MAX_MOVED_BYTES: usize = 32 << 10;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let unknown = context
        .declared
        .iter()
        .filter(|hook| context.host.event(&hook.event).is_none());
    unknown
        .filter_map(|hook| check_hook(context, hook))
        .collect()
}

fn check_hook(context: &RuleContext, hook: &Rc<Hook>) -> Option<Finding> {
    let name = hook.event.as_str();
    let member = hook.event_map.member(name)?;
    let message = format!(
        "{} has no event called `{name}`, so this hook never runs.",
        context.host.display_name()
    );
    let finding = Finding::for_hook(&RULE, hook, hook.location(&member.key_span), message);
    let distances = context.host.events().iter().map(|event| event.name);
    let distances = distances.map(|event| {
        (
            strsim::damerau_levenshtein(&normalize_event_name(event), &normalize_event_name(name)),
            event,
        )
    });
    let recased = context
        .host
        .events()
        .iter()
        .find(|event| event.name.eq_ignore_ascii_case(name));
    let (distance, nearest) = recased
        .map(|event| (0, event.name))
        .or_else(|| distances.min())?;
    let other_host = HOSTS.into_iter().find(|host| host.event(name).is_some());

    Some(match (distance, other_host) {
        (0, _) => finding
            .with_advice(format!("Write `{nearest}`."))
            .with_repair(rename_event_repair(context, hook, member, nearest)),
        (_, Some(other)) => finding.with_advice(other_hosts_event(context.host, other, name)),
        (1..=2, _) => finding.with_advice(format!("Was `{nearest}` meant?")),
        _ if could_be_newer_event(name) => {
            let message = format!(
                "hookwright does not know the event `{name}`. It may be newer than hookwright."
            );
            Finding {
                message,
                severity: Severity::Note,
                ..finding
            }
        }
        _ => finding.with_advice(format!(
            "The nearest event is `{nearest}`. Tools are chosen by `matcher`."
        )),
    })
}

fn other_hosts_event(host: &dyn Host, other: &dyn Host, name: &str) -> String {
    let mut advice = format!("It is an event of {}.", other.display_name());
    if let Some(own) = same_event(host, other, name) {
        advice += &format!(" {} calls it `{}`.", host.display_name(), own.name);
        advice.extend(pointer_to_port(host, other));
    }
    advice
}

/// Moves the hooks under the `right` name, unless one of them is invalid: there it could cost the whole file.
fn rename_event_repair(
    context: &RuleContext,
    hook: &Hook,
    member: &Member,
    right: &str,
) -> Option<RepairAction> {
    let document = hook.document();
    let mut faults = context
        .inventory
        .faults
        .iter()
        .filter(|fault| fault.kind == ConfigFaultKind::InvalidEntry);
    if faults.any(|fault| {
        fault.location.file == document.path && fault.event.as_ref() == Some(&hook.event)
    }) {
        return None;
    }
    let edits = match hook.event_map.get(right) {
        None => {
            // Two wrong spellings of one event take turns, so that the second finds the first to merge with.
            let first =
                hook.event_map.members().iter().find(|other| {
                    normalize_event_name(&other.key) == normalize_event_name(right)
                })?;
            let key = document.text[first.key_span.clone()].replace(&first.key, right);
            vec![TextEdit::replace(first.key_span.clone(), key)]
        }
        Some(list) if document.syntax != Syntax::Json || !list.is_array() => return None,
        // Each hook under the name would hold a copy of them all.
        Some(_) if member.node.span.len() > MAX_MOVED_BYTES => return None,
        Some(list) => {
            let moved = member.node.items();
            let groups = &document.text[moved.first()?.span.start..moved.last()?.span.end];
            vec![
                document.append_item(list, groups),
                document.remove_member(&hook.event_map, &member.key)?,
            ]
        }
    };
    Some(RepairAction::EditDocument(document.clone(), edits))
}
