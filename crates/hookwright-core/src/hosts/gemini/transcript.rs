//! What a row of Gemini CLI's transcript means. Only the stop guard reads these, and only the last few.

use serde_json::Value;

use crate::hosts::transcript::{Reply, RowError, RowKind, TranscriptRow};

/// A message is written anew whenever it changes (0.72.0), so rows are never merged and carry no id here.
pub fn read_row(line: &[u8]) -> Result<TranscriptRow, RowError> {
    let row: Value = serde_json::from_slice(line).map_err(|_| RowError::Damaged)?;
    let has_items = |key: &str| row[key].as_array().is_some_and(|items| !items.is_empty());
    let entry = match row["type"].as_str() {
        Some("user") if row["content"][0]["functionResponse"].is_object() => RowKind::ToolResult,
        Some("user") => RowKind::Prompt,
        Some("error") => RowKind::ApiError,
        Some("gemini") => RowKind::Reply(Reply {
            text: row["content"].as_str().unwrap_or_default().to_owned(),
            has_call: has_items("toolCalls"),
            has_other_content: has_items("thoughts") || has_items("content"),
            ..Reply::default()
        }),
        _ => RowKind::Other,
    };
    Ok(entry.into())
}
