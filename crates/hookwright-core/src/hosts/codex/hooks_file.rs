//! A `hooks.json`, or the same object inside a manifest.

use std::path::Path;

use hookwright_protocol::HostName;
use hookwright_syntax::document::{Member, Node, NodeValue};

use super::events;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile, enclosing_edits};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Owner};

const CONSEQUENCE: &str = "Codex runs none of the hooks in it";
#[rustfmt::skip]
const KNOWN_FIELDS: [&str; 12] = [
    "hooks", "description", "matcher", "type", "command", "commandWindows", "command_windows", "timeout", "async",
    "onFailure", "statusMessage", "additionalContextLimit",
];

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    hook_source: &HookSource,
    owner: Owner,
) {
    let Some(file) = reader.open(
        path,
        hook_source,
        owner,
        AcceptedEncoding::PlainUtf8,
        CONSEQUENCE,
    ) else {
        return;
    };
    if let Some(root) = file
        .file
        .document
        .root
        .as_ref()
        .filter(|root| root.is_object())
    {
        read_object(reader, &file, root);
    }
}

pub(super) fn read_object(reader: &mut InventoryReader<'_>, file: &OpenedFile, object: &Node) {
    let source = &file.file;
    let before = reader.inventory.faults.len();
    let invalid =
        |span, message: String| ConfigFault::at_span(Kind::InvalidEntry, source, span, message);
    let faults = &mut reader.inventory.faults;
    let mut events = object.get("hooks");
    if is_event_map(object) {
        let message = format!("The events are not inside a `hooks` object, so {CONSEQUENCE}.");
        let fault = invalid(&object.members()[0].key_span, message)
            .with_advice("Put {\"hooks\": ... } around them.");
        faults.push(fault.with_edits(enclosing_edits(object, "{\"hooks\": ", "}")));
        events = Some(object);
    } else {
        for member in object
            .members()
            .iter()
            .filter(|member| !is_accepted(member))
        {
            let message = match member.key.as_str() {
                "description" => format!("`description` is not text, so {CONSEQUENCE}."),
                key => format!(
                    "Codex allows only `description` and `hooks` here, and `{key}` is neither, so {CONSEQUENCE}."
                ),
            };
            let is_a_remark = !member.node.is_array() && !member.node.is_object();
            let edit = if is_a_remark {
                source.document.remove_member(object, &member.key)
            } else {
                None
            };
            let advice = match HostName::Codex.spec().event(&member.key) {
                Some(event) => format!(
                    r#"Write it as {{"hooks": {{"{}": [{{"hooks": [{{"type": "command", "command": ...}}]}}]}}}}."#,
                    event.name
                ),
                None => "Remove it.".into(),
            };
            faults.push(
                invalid(&member.key_span, message)
                    .with_advice(advice)
                    .with_edits(edit),
            );
        }
    }
    if let Some(member) = find_duplicate_key(object) {
        let message = format!("`{}` is written twice here, so {CONSEQUENCE}.", member.key);
        let fault = ConfigFault::at_span(Kind::InvalidJson, source, &member.key_span, message);
        faults.push(fault.with_advice("Merge the two into one."));
    }
    let is_rejected = file.is_rejected || faults.len() > before;
    if let Some(events) = events {
        reader.read_events(
            &OpenedFile {
                is_rejected,
                file: source.clone(),
            },
            events,
        );
    }
}

/// Whether events, and nothing else, stand where `hooks` belongs.
pub(super) fn is_event_map(object: &Node) -> bool {
    let is_event = |member: &Member| {
        HostName::Codex
            .spec()
            .events
            .iter()
            .any(|event| event.name.eq_ignore_ascii_case(&member.key))
    };
    let holds_groups = |member: &Member| member.node.is_array() && member.key != "hooks";
    object.members().iter().any(is_event) && object.members().iter().all(holds_groups)
}

fn is_accepted(member: &Member) -> bool {
    let is_text = matches!(member.node.value, NodeValue::String(_) | NodeValue::Null);
    member.key == "hooks" || (member.key == "description" && is_text)
}

/// The first key that Codex reads and meets twice.
fn find_duplicate_key(node: &Node) -> Option<&Member> {
    let members = node.members();
    let is_read = |member: &&Member| {
        KNOWN_FIELDS.contains(&member.key.as_str()) || events::find(&member.key).is_some()
    };
    let is_repeated = |member: &&Member| {
        members
            .iter()
            .filter(|other| other.key == member.key)
            .count()
            > 1
    };
    let mut inner = members
        .iter()
        .filter(is_read)
        .map(|member| &member.node)
        .chain(node.items());
    members
        .iter()
        .filter(is_read)
        .find(is_repeated)
        .or_else(|| inner.find_map(find_duplicate_key))
}
