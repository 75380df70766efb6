//! What rows mean, in the shapes that the hosts write.

use serde_json::{Value, json};

use super::*;

fn row(value: &Value) -> TranscriptRow {
    read_row(value.to_string().as_bytes()).unwrap()
}

fn reply(content: Value, stop_reason: Value) -> Reply {
    let message = json!({"id": "m", "content": content, "stop_reason": stop_reason});
    match row(&json!({"message": message, "type": "assistant"})).kind {
        RowKind::Reply(reply) => reply,
        other => panic!("{other:?} is no reply"),
    }
}

#[test]
fn only_a_finished_reply_with_nothing_in_it_is_empty() {
    for blank in [
        json!(" \n"),
        json!([]),
        json!([{"type": "text", "text": "\u{3000}"}, ""]),
    ] {
        assert!(reply(blank.clone(), json!("end_turn")).is_empty());
        assert!(reply(blank.clone(), json!(null)).is_empty());
        assert!(!reply(blank.clone(), json!("refusal")).is_empty());
        assert!(!reply(blank, json!("max_tokens")).is_empty());
    }
    for kind in [
        "thinking",
        "redacted_thinking",
        "tool_use",
        "server_tool_use",
        "newer",
    ] {
        assert!(
            !reply(json!([{"type": kind}]), json!("end_turn")).is_empty(),
            "{kind}"
        );
    }
    for content in [json!(null), json!(7), json!(["text"])] {
        assert!(!reply(content, json!("end_turn")).is_empty());
    }
}

#[test]
fn rows_of_one_message_merge() {
    let mut first = reply(json!(["one", {"type": "text", "text": "two"}]), json!(null));
    let later = reply(json!([{"type": "tool_use"}, "three"]), json!("tool_use"));
    assert!(first.is_same_message(&later));
    first.merge(later);
    assert_eq!(first.text, "one\ntwo\nthree");
    assert!(first.has_call && !first.ends_turn());
}

#[test]
fn the_hosts_notices_are_told_from_prompts() {
    let user = |content: Value| row(&json!({"type": "user", "message": {"content": content}})).kind;
    let malformed = "Your tool call was malformed and could not be parsed. Please retry.";
    assert_eq!(
        user(json!(format!("\n {malformed}"))),
        RowKind::HostRetry(RetryReason::Malformed)
    );
    assert_eq!(
        user(json!(format!("What does \"{malformed}\" mean?"))),
        RowKind::Prompt
    );
    assert_eq!(
        user(json!([{"type": "text", "text": "[Request interrupted by user]"}])),
        RowKind::Interrupt
    );
    assert_eq!(
        user(json!([{"content": malformed, "type": "tool_result"}])),
        RowKind::ToolResult
    );
}

#[test]
fn a_row_inside_another_is_no_row() {
    let inner = json!({"type": "assistant", "isApiErrorMessage": true, "message": {"content": []}});
    assert_eq!(row(&inner).kind, RowKind::ApiError);
    assert_eq!(
        row(&json!({"data": inner, "type": "progress"})).kind,
        RowKind::Other
    );
}

#[test]
fn half_a_surrogate_pair_does_not_cost_the_row() {
    let line = br#"{"type":"assistant","message":{"content":"cut \ud83d"}}"#;
    assert!(
        matches!(read_row(line).unwrap().kind, RowKind::Reply(reply) if reply.text.starts_with("cut "))
    );
}

#[test]
fn damaged_lines_are_told_from_unknown_rows() {
    let damaged: [&[u8]; 7] = [
        b"null",
        b"[{}]",
        b"{not json}",
        b"{\"type\":\"user\",\"a\":{}",
        b"{\"type\":\"user\"}{\"type\":\"user\"}",
        b"{\"type\":\"user\",\"a\":\"\xff\"}",
        b"{\"type\":\"assistant\",\"message\":7}",
    ];
    for line in damaged {
        assert_eq!(
            read_row(line),
            Err(RowError::Damaged),
            "{}",
            line.escape_ascii()
        );
    }
    assert_eq!(read_row(b" \r\n"), Err(RowError::Blank));
    assert_eq!(
        read_row(b"\xef\xbb\xbf{\"type\":\"newer\"}\r\n")
            .unwrap()
            .kind,
        RowKind::Unknown
    );
}

fn read_row(line: &[u8]) -> Result<TranscriptRow, RowError> {
    RowReader::default().read(line)
}
