//! Hooks under a name that is none of the host's events.

use std::rc::Rc;

use super::{Scene, rule};
use crate::document::{Member, Splice, Syntax};
use crate::finding::{Action, Finding, Severity};
use crate::hook::{DefectKind, Hook};
use crate::host::HOSTS;

rule!(
    "unknown-event",
    Error,
    "The host has no event of this name, so the hook never runs"
);

const MAX_MOVED_BYTES: usize = 32 << 10;

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let unknown = scene
        .declared
        .iter()
        .filter(|hook| scene.host.event(&hook.event).is_none());
    unknown.filter_map(|hook| of_hook(scene, hook)).collect()
}

fn letters(name: &str) -> String {
    name.replace(['-', '_', ' '], "").to_lowercase()
}

fn of_hook(scene: &Scene, hook: &Rc<Hook>) -> Option<Finding> {
    let (name, member) = (hook.event.as_str(), hook.events.member(&hook.event)?);
    let message = format!(
        "{} has no event called `{name}`, so this hook never runs.",
        scene.host.title()
    );
    let finding = Finding::of_hook(&RULE, hook, hook.place(&member.key_span), message);
    let distances = scene.host.events().iter().map(|event| event.name);
    let distances = distances.map(|event| {
        (
            strsim::damerau_levenshtein(&letters(event), &letters(name)),
            event,
        )
    });
    let recased = scene
        .host
        .events()
        .iter()
        .find(|event| event.name.eq_ignore_ascii_case(name));
    let (distance, nearest) = recased
        .map(|event| (0, event.name))
        .or_else(|| distances.min())?;
    let other_host = HOSTS.into_iter().find(|host| host.event(name).is_some());
    let could_be_newer =
        name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic);
    Some(match (distance, other_host) {
        (0, _) => finding
            .advise(format!("Write `{nearest}`."))
            .repair(rename(scene, hook, member, nearest)),
        (_, Some(other)) => finding.advise(format!("It is an event of {}.", other.title())),
        (1..=2, _) => finding.advise(format!("Was `{nearest}` meant?")),
        _ if could_be_newer => {
            let message = format!(
                "hookwright does not know the event `{name}`. It may be newer than hookwright."
            );
            Finding {
                message,
                severity: Severity::Note,
                ..finding
            }
        }
        _ => finding.advise(format!(
            "The nearest event is `{nearest}`. Tools are chosen by `matcher`."
        )),
    })
}

/// Not while an invalid entry stands under the name: under the right one it could cost the whole file.
fn rename(scene: &Scene, hook: &Hook, member: &Member, right: &str) -> Option<Action> {
    let document = hook.document();
    let mut defects = scene
        .inventory
        .defects
        .iter()
        .filter(|defect| defect.kind == DefectKind::InvalidEntry);
    if defects.any(|defect| {
        defect.place.file == document.path && defect.event.as_ref() == Some(&hook.event)
    }) {
        return None;
    }
    let splices = match hook.events.get(right) {
        None => {
            // Two wrong spellings of one event take turns, so that the second finds the first to merge with.
            let first = hook
                .events
                .members()
                .iter()
                .find(|other| letters(&other.key) == letters(right))?;
            let key = document.text[first.key_span.clone()].replace(&first.key, right);
            vec![Splice::replace(first.key_span.clone(), key)]
        }
        Some(list) if document.syntax != Syntax::Json || !list.is_array() => return None,
        // Each hook under the name would hold a copy of them all.
        Some(_) if member.node.span.len() > MAX_MOVED_BYTES => return None,
        Some(list) => {
            let moved = member.node.items();
            let groups = &document.text[moved.first()?.span.start..moved.last()?.span.end];
            vec![
                document.push(list, groups),
                document.remove(&hook.events, &member.key)?,
            ]
        }
    };
    Some(Action::EditDocument(document.clone(), splices))
}
