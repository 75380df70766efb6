//! The command that draws the status line, which Claude Code starts as it starts a hook.

use std::rc::Rc;

use hookwright_protocol::HostName;

use crate::hosts::reader::OpenedFile;
use crate::model::{Approval, Declaration, Handler, Hook, HookCommand, LoadState};

/// The setting's key, which stands where a hook has its event.
pub(super) const KEY: &str = "statusLine";

/// The setting as a hook. It has no event, so only the rules about starting and running have anything to say of it.
pub(super) fn read(file: &OpenedFile) -> Option<Hook> {
    let entry = file.get(KEY)?;
    let command = HookCommand::from_nodes(entry.get("command")?, None, None)?;
    if entry.get_str("type") != Some("command") || command.node.as_str()?.trim().is_empty() {
        return None;
    }
    let host = HostName::Claude;
    let declaration = Declaration {
        file: file.file.clone(),
        event: KEY.into(),
        event_map: Rc::new(entry.clone()),
        matcher: None,
        entry: entry.clone(),
    };
    let mut hook = Hook {
        id: String::new(),
        host,
        declaration: declaration.into(),
        handler: Handler::read(entry, &host.spec().entry),
        command: Some(command),
        load_state: LoadState::Loaded,
        approval: Approval::NotNeeded,
    };
    hook.id = hook.derive_id();
    Some(hook)
}
