//! Codex's transcripts: where they are, and what each row means for the turn. They hold no record of hook runs.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;

use crate::hosts::SearchRoots;
use crate::hosts::transcript::{
    LazyValue, Reply, RowError, RowKind, TranscriptFormat, TranscriptRow,
};

/// The length of `YYYY-MM-DDThh-mm-ss-` in a file's name.
const TIME_IN_NAME: usize = 20;

pub struct Transcripts;

impl TranscriptFormat for Transcripts {
    fn host(&self) -> HostName {
        HostName::Codex
    }

    fn folders(&self, roots: &SearchRoots) -> Vec<PathBuf> {
        let home = super::folders::config_dir(roots);
        vec![home.join("sessions"), home.join("archived_sessions")]
    }

    /// `rollout-TIME-SESSION.jsonl`.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        file.file_stem()?
            .to_str()?
            .strip_prefix("rollout-")?
            .get(TIME_IN_NAME..)
    }

    fn kind_and_time<'a>(&self, row: LazyValue<'a>) -> [LazyValue<'a>; 2] {
        row.fields(["type", "timestamp"])
    }

    fn parse_row(&self, kind: &str, row: LazyValue) -> Option<Result<TranscriptRow, RowError>> {
        let payload = row.get("payload");
        let entry = match kind {
            "response_item" => item(payload),
            "event_msg" => event(payload),
            "token_usage_record" => RowKind::ResponseEnded,
            // A summary is a response too, and leaves no message.
            "compacted" => RowKind::Reply(Reply {
                has_other_content: true,
                ..Reply::default()
            }),
            "session_meta" | "turn_context" | "world_state" => RowKind::Other,
            _ => return None,
        };
        Some(Ok(entry.into()))
    }
}

fn event(payload: LazyValue) -> RowKind {
    let [kind, error] = payload.fields(["type", "error"]);
    match kind.plain_str() {
        "task_started" => RowKind::Prompt,
        "task_complete" if error.is_object() => RowKind::ApiError,
        "task_complete" => RowKind::TurnEnded,
        "turn_aborted" => RowKind::Interrupt,
        _ => RowKind::Other,
    }
}

fn item(payload: LazyValue) -> RowKind {
    let [kind, role, content] = payload.fields(["type", "role", "content"]);
    let texts = || content.items().map(|block| block.get("text"));
    match (kind.plain_str(), role.plain_str()) {
        ("message", "assistant") => {
            let mut reply = Reply::default();
            for text in texts() {
                match text.text() {
                    Some(text) => reply.add_text(text.into()),
                    None => reply.has_other_content = true,
                }
            }
            RowKind::Reply(reply)
        }
        ("message", "user") if texts().any(|text| text.starts_with("<hook_prompt ")) => {
            RowKind::StopBlocked
        }
        ("reasoning", _) => RowKind::Reply(Reply {
            has_other_content: true,
            ..Reply::default()
        }),
        (kind, _) if kind.ends_with("_call") => RowKind::Reply(Reply {
            has_call: true,
            ..Reply::default()
        }),
        (kind, _) if kind.ends_with("_output") => RowKind::ToolResult,
        _ => RowKind::Other,
    }
}
