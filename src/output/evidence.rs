//! What the state of each hook rests on: a recorded run, its code, or neither.

use std::fmt::Write;

use hookwright_core::analysis::Unread;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::findings::display_path;
use super::terminal::{FAINT, pluralise, sanitise};
use crate::commands::local_hooks::{Evidence, HookState, HookStatus, StatusReport};

/// How many of the things that could not be read are named below the findings. `list` names them all.
const MAX_UNREAD_LINES: usize = 5;

/// A hook's state for people. It "works" only if it was seen to.
pub(super) fn state_text(status: &HookStatus) -> &'static str {
    if status.state == HookState::NoFaultFound && !status.is_seen_to_work() {
        "no fault found"
    } else {
        status.state.as_str()
    }
}

/// Whether the only thing to be said for the hook is that no fault was found in a part of it.
pub(super) fn is_partly_checked(status: &HookStatus) -> bool {
    status.state == HookState::NoFaultFound && status.evidence == Evidence::Unread
}

pub(super) fn unread_text(unread: &Unread) -> String {
    let reason = sanitise(&unread.reason);
    match &unread.path {
        Some(path) => format!("{}: {reason}", display_path(path)),
        None => reason.into_owned(),
    }
}

/// Names the code that could not be read, of the hooks in which no fault was found.
pub(super) fn unread_section(status: &StatusReport) -> String {
    let mut hooks = 0;
    let mut sources_by_cause = IndexMap::new();
    for listed in status.hooks().filter(is_partly_checked) {
        hooks += 1;
        for unread in listed.unread.iter() {
            let source = listed.hook.file.hook_source.display_name();
            sources_by_cause
                .entry(unread_text(unread))
                .or_insert(source);
        }
    }
    if hooks == 0 {
        return String::new();
    }
    let mut text = format!(
        "{FAINT}Not all of {} could be read:\n",
        pluralise(hooks, "hook")
    );
    for (cause, source) in sources_by_cause.iter().take(MAX_UNREAD_LINES) {
        let _ = writeln!(text, "  {}: {cause}", sanitise(source));
    }
    if sources_by_cause.len() > MAX_UNREAD_LINES {
        let more = sources_by_cause.len() - MAX_UNREAD_LINES;
        text += &with_command_name(&format!(
            "  and {more} more, which `hookwright list` names\n"
        ));
    }
    text + &format!("{FAINT:#}")
}

/// Adds the keys that every list of hooks has.
pub(super) fn add_evidence_json(
    mut hook: Value,
    listed: &HookStatus,
    status: &StatusReport,
) -> Value {
    let unread = listed.unread.iter().map(|unread| {
        json!({"file": unread.path.as_ref().map(|path| path.to_string_lossy()), "reason": unread.reason})
    });
    hook["state"] = listed.state.as_str().into();
    if !listed.hook.host.is_measured() {
        hook["measured"] = false.into();
        if listed.state == HookState::NoFaultFound {
            hook["state"] = "no-fault-found".into();
        }
    }
    hook["evidence"] = listed.evidence.as_str().into();
    hook["unread"] = unread.collect();
    hook["recorded"] = status.recorded_failure(listed.hook).into();
    hook
}
