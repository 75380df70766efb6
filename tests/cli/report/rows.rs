//! Transcript rows, cut down from those that the hosts write.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Sandbox, Value, json};

pub const LEAK: &str =
    "Next.\n\ncall\n<invoke name=\"Bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>";
pub const BARE_LEAK: &str =
    "<invoke name=\"Bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>";

pub fn prompt() -> Value {
    user("do it")
}

pub fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

pub fn message(content: Value, stop_reason: &str) -> Value {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let id = format!("msg_{}", NEXT.fetch_add(1, Ordering::Relaxed));
    json!({"message": {"id": id, "content": content, "stop_reason": stop_reason}, "type": "assistant"})
}

pub fn says(text: &str) -> Value {
    message(json!([{"type": "text", "text": text}]), "end_turn")
}

pub fn call() -> Value {
    message(
        json!([{"type": "tool_use", "name": "Bash", "input": {}}]),
        "tool_use",
    )
}

pub fn result(text: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": text}]}})
}

pub fn feedback() -> Value {
    user("Stop hook feedback:\nTry again.")
}

pub fn empty_retry() -> Value {
    user(
        "[Your previous response had no visible output. Please continue and produce a user-visible response.]",
    )
}

pub fn malformed_retry() -> Value {
    user(
        "The previous response failed to produce a valid tool call. Please retry the tool call now.",
    )
}

pub fn api_error() -> Value {
    with(says("API Error: 529"), "isApiErrorMessage", true)
}

pub fn hook(kind: &str, event: &str, mut fields: Value) -> Value {
    (fields["type"], fields["hookEvent"]) = (kind.into(), event.into());
    json!({"attachment": fields, "type": "attachment"})
}

pub fn failure(event: &str, command: &str, stderr: &str) -> Value {
    let stderr = format!("Failed with non-blocking status code: {stderr}");
    hook(
        "hook_non_blocking_error",
        event,
        json!({"command": command, "stderr": stderr, "exitCode": 1, "durationMs": 10}),
    )
}

pub fn stop_summary(infos: Value) -> Value {
    json!({"type": "system", "subtype": "stop_hook_summary", "hookInfos": infos})
}

pub fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

pub fn with(mut row: Value, key: &str, value: impl Into<Value>) -> Value {
    row[key] = value.into();
    row
}

pub fn on(day: &str, row: Value) -> Value {
    with(row, "timestamp", format!("{day}T12:00:00.000Z"))
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// A machine with one Claude Code session.
pub fn machine_with(transcript: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.claude.write("projects/p/session.jsonl", transcript);
    sandbox
}

pub fn report(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox
        .run(&[&["report", "--json"], flags].concat())
        .exits(0)
        .json()
}
