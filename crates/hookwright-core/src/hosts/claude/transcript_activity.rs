//! The moments in a Claude Code transcript at which hooks ran, whether or not they left a record.

use std::path::Path;

use crate::hosts::transcript::{Activity, LazyValue, OccasionKind, RowKind};

/// Claude Code 2.1.358 cuts a longer folder name, and adds a hash.
const MAX_FOLDER_NAME_CHARS: usize = 200;

pub(super) fn activity(kind: &RowKind, row: LazyValue) -> Vec<Activity> {
    let content = row.get("message").get("content");
    match kind {
        RowKind::Reply(reply) if reply.has_call => content.items().filter_map(call).collect(),
        RowKind::ToolResult => content.items().filter_map(success).collect(),
        RowKind::Prompt => {
            let text = content.items().next().map_or(content, |it| it.get("text"));
            // Slash commands and the notices of background tasks are written as tags.
            vec![if text.starts_with("<") {
                Activity::HostCommand
            } else {
                Activity::UserPrompt
            }]
        }
        _ => Vec::new(),
    }
}

fn call(block: LazyValue) -> Option<Activity> {
    let [kind, id, name] = block.fields(["type", "id", "name"]);
    (kind.plain_str() == "tool_use").then(|| Activity::CallStarted {
        id: id.plain_str().into(),
        tool: name.plain_str().into(),
    })
}

fn success(block: LazyValue) -> Option<Activity> {
    let [id, is_error] = block.fields(["tool_use_id", "is_error"]);
    (!is_error.is_true()).then(|| Activity::CallSucceeded {
        id: id.plain_str().into(),
    })
}

pub(super) fn occasion_of(event: &str) -> Option<OccasionKind> {
    match event {
        "SessionStart" => Some(OccasionKind::NewSession),
        "UserPromptSubmit" => Some(OccasionKind::Prompt),
        "PreToolUse" | "PostToolUse" => Some(OccasionKind::ToolCall),
        _ => None,
    }
}

/// Whether a transcript lies in the folder that is named after `start_dir`.
pub(super) fn is_filed_under(transcript: &Path, start_dir: &Path) -> bool {
    let mut name = String::new();
    for unit in start_dir.to_string_lossy().encode_utf16() {
        let letter = u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
        name.push(letter.map_or('-', char::from));
    }
    transcript.iter().any(|part| {
        let part = part.to_string_lossy();
        part == name
            || (name.len() > MAX_FOLDER_NAME_CHARS
                && part.starts_with(&name[..MAX_FOLDER_NAME_CHARS]))
    })
}
