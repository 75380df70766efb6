//! Files that hold nothing but hooks: those of a `hooks` folder, and a plugin's.

use std::path::Path;

use hookwright_protocol::HostName;
use hookwright_syntax::document::Node;

use super::folders::files_below;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, HookSource, LoadState, Owner, SourceKind,
};

pub(super) const DISABLE_ALL: &str = "disableAllHooks";
const CONSEQUENCE: &str = "Copilot CLI runs none of the hooks in it";

pub(super) fn read_folder(
    reader: &mut InventoryReader<'_>,
    folder: &Path,
    kind: SourceKind,
    owner_of: impl Fn(&Path) -> Owner,
) {
    for path in files_below(reader.files, folder, ".json") {
        if !is_data(reader, &path) {
            read(reader, &path, &HookSource::settings(kind), owner_of(&path));
        }
    }
}

/// Scripts keep their own JSON beside them. Copilot CLI logs that it holds no hooks, and nothing is lost.
fn is_data(reader: &InventoryReader<'_>, path: &Path) -> bool {
    let Ok(document) = reader.files.document(path) else {
        return false;
    };
    let text = document.text.to_ascii_lowercase();
    let mut events = HostName::Copilot.spec().events.iter();
    !text.contains("\"hooks\"")
        && !events.any(|event| text.contains(&format!("\"{}\"", event.name.to_ascii_lowercase())))
}

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    source: &HookSource,
    owner: Owner,
) {
    let accepted = AcceptedEncoding::PlainUtf8;
    let Some(mut file) = reader.open(path, source, owner, accepted, CONSEQUENCE) else {
        return;
    };
    let faults = [check_version(&file), check_switch(&file)];
    for fault in faults.into_iter().flatten() {
        file.is_rejected = true;
        reader.inventory.faults.push(fault);
    }
    let first = reader.inventory.hooks.len();
    reader.read_hooks_object(file.clone(), HostName::Copilot.spec().events, CONSEQUENCE);
    if file.get(DISABLE_ALL).and_then(Node::as_bool) == Some(true) {
        reader.set_load_state(first, LoadState::Disabled, |_| true);
    }
}

fn check_version(file: &OpenedFile) -> Option<ConfigFault> {
    let node = file.get("version")?;
    if node.as_number() == Some(1.0) {
        return None;
    }
    let message = format!("`version` is not the number 1, so {CONSEQUENCE}.");
    let is_meant_as_1 = matches!(node.as_str(), Some("1" | "1.0" | "1.0.0"));
    let edit = is_meant_as_1.then(|| file.file.document.replace(node, 1));
    let fault = ConfigFault::at_span(Kind::InvalidEntry, &file.file, &node.span, message);
    Some(
        fault
            .with_advice("Write 1, without quotes.")
            .with_edits(edit),
    )
}

fn check_switch(file: &OpenedFile) -> Option<ConfigFault> {
    let node = file.get(DISABLE_ALL).filter(|it| it.as_bool().is_none())?;
    let message = format!(
        "`{DISABLE_ALL}` is {}, so {CONSEQUENCE}.",
        node.describe_type()
    );
    let fault = ConfigFault::at_span(Kind::InvalidEntry, &file.file, &node.span, message);
    Some(fault.with_advice("Write true or false, without quotes."))
}
