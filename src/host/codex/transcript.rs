//! Codex's transcripts: where they are, and what each row means for the turn. They hold no record of hook runs.

use std::path::{Path, PathBuf};

use hookwright_run::entry::HostName;

use crate::host::Places;
use crate::host::transcript::{Entry, Format, Reply, Row, Unreadable, Value};

/// The length of `YYYY-MM-DDThh-mm-ss-` in a file's name.
const TIME_IN_NAME: usize = 20;

pub struct Transcripts;

impl Format for Transcripts {
    fn host(&self) -> HostName {
        HostName::Codex
    }

    fn folders(&self, places: &Places) -> Vec<PathBuf> {
        let home = super::folder(places);
        vec![home.join("sessions"), home.join("archived_sessions")]
    }

    /// `rollout-TIME-SESSION.jsonl`.
    fn session<'a>(&self, file: &'a Path) -> Option<&'a str> {
        file.file_stem()?
            .to_str()?
            .strip_prefix("rollout-")?
            .get(TIME_IN_NAME..)
    }

    fn kind_and_time<'a>(&self, row: Value<'a>) -> [Value<'a>; 2] {
        row.fields(["type", "timestamp"])
    }

    fn read(&self, kind: &str, row: Value) -> Option<Result<Row, Unreadable>> {
        let payload = row.get("payload");
        let entry = match kind {
            "response_item" => item(payload),
            "event_msg" => event(payload),
            "token_usage_record" => Entry::Responded,
            // A summary is a response too, and leaves no message.
            "compacted" => Entry::Reply(Reply {
                has_other_content: true,
                ..Reply::default()
            }),
            "session_meta" | "turn_context" | "world_state" => Entry::Other,
            _ => return None,
        };
        Some(Ok(entry.into()))
    }
}

fn event(payload: Value) -> Entry {
    let [kind, error] = payload.fields(["type", "error"]);
    match kind.name() {
        "task_started" => Entry::Prompt,
        "task_complete" if error.is_object() => Entry::ApiError,
        "task_complete" => Entry::TurnEnded,
        "turn_aborted" => Entry::Interrupt,
        _ => Entry::Other,
    }
}

fn item(payload: Value) -> Entry {
    let [kind, role, content] = payload.fields(["type", "role", "content"]);
    let texts = || content.items().map(|block| block.get("text"));
    match (kind.name(), role.name()) {
        ("message", "assistant") => {
            let mut reply = Reply::default();
            for text in texts() {
                match text.text() {
                    Some(text) => reply.add_text(text.into()),
                    None => reply.has_other_content = true,
                }
            }
            Entry::Reply(reply)
        }
        ("message", "user") if texts().any(|text| text.starts_with("<hook_prompt ")) => {
            Entry::StopBlocked
        }
        ("reasoning", _) => Entry::Reply(Reply {
            has_other_content: true,
            ..Reply::default()
        }),
        (kind, _) if kind.ends_with("_call") => Entry::Reply(Reply {
            has_call: true,
            ..Reply::default()
        }),
        (kind, _) if kind.ends_with("_output") => Entry::ToolResult,
        _ => Entry::Other,
    }
}
