//! A `hooks.json`, or the same object inside a manifest.

use std::path::Path;

use super::events::{self, EVENTS};
use crate::document::{Member, Node, Value};
use crate::hook::{Defect, DefectKind as Kind, Holder, Owner};
use crate::host::reader::{Opened, Reader, Reads, enclosed};

const LOSS: &str = "Codex runs none of the hooks in it";
#[rustfmt::skip]
const FIELDS: [&str; 12] = [
    "hooks", "description", "matcher", "type", "command", "commandWindows", "command_windows", "timeout", "async",
    "onFailure", "statusMessage", "additionalContextLimit",
];

pub(super) fn read(reader: &mut Reader<'_>, path: &Path, holder: &Holder, owner: Owner) {
    let Some(file) = reader.open(path, holder, owner, Reads::PlainUtf8, LOSS) else {
        return;
    };
    if let Some(root) = file
        .source
        .document
        .root
        .as_ref()
        .filter(|root| root.is_object())
    {
        read_object(reader, &file, root);
    }
}

pub(super) fn read_object(reader: &mut Reader<'_>, file: &Opened, object: &Node) {
    let (source, before) = (&file.source, reader.inventory.defects.len());
    let invalid = |span, message: String| Defect::within(Kind::InvalidEntry, source, span, message);
    let defects = &mut reader.inventory.defects;
    let mut events = object.get("hooks");
    if is_event_map(object) {
        let message = format!("The events are not inside a `hooks` object, so {LOSS}.");
        let defect = invalid(&object.members()[0].key_span, message)
            .advise("Put {\"hooks\": ... } around them.");
        defects.push(defect.mend(enclosed(object, "{\"hooks\": ", "}")));
        events = Some(object);
    } else {
        for member in object
            .members()
            .iter()
            .filter(|member| !is_accepted(member))
        {
            let message = match member.key.as_str() {
                "description" => format!("`description` is not text, so {LOSS}."),
                key => format!(
                    "Codex allows only `description` and `hooks` here, and `{key}` is neither, so {LOSS}."
                ),
            };
            let is_a_remark = !member.node.is_array() && !member.node.is_object();
            let mend = source
                .document
                .remove(object, &member.key)
                .filter(|_| is_a_remark);
            defects.push(
                invalid(&member.key_span, message)
                    .advise("Remove it.")
                    .mend(mend),
            );
        }
    }
    if let Some(member) = repeated(object) {
        let message = format!("`{}` is written twice here, so {LOSS}.", member.key);
        let defect = Defect::within(Kind::InvalidJson, source, &member.key_span, message);
        defects.push(defect.advise("Merge the two into one."));
    }
    let is_lost = file.is_lost || defects.len() > before;
    if let Some(events) = events {
        reader.events(
            &Opened {
                is_lost,
                source: source.clone(),
            },
            events,
        );
    }
}

/// Whether events, and nothing else, stand where `hooks` belongs.
pub(super) fn is_event_map(object: &Node) -> bool {
    let is_event = |member: &Member| {
        EVENTS
            .iter()
            .any(|event| event.name.eq_ignore_ascii_case(&member.key))
    };
    let holds_groups = |member: &Member| member.node.is_array() && member.key != "hooks";
    object.members().iter().any(is_event) && object.members().iter().all(holds_groups)
}

fn is_accepted(member: &Member) -> bool {
    let is_text = matches!(member.node.value, Value::String(_) | Value::Null);
    member.key == "hooks" || (member.key == "description" && is_text)
}

/// The first key that Codex reads and meets twice.
fn repeated(node: &Node) -> Option<&Member> {
    let members = node.members();
    let is_read = |member: &&Member| {
        FIELDS.contains(&member.key.as_str()) || events::find(&member.key).is_some()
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
        .or_else(|| inner.find_map(repeated))
}
