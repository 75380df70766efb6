//! `--add-event-name`.

use super::payload;
use crate::support::{Output, Sandbox, json};

/// Runs a hook that prints `stdout` and then runs `ending`.
fn answer(sandbox: &Sandbox, event: &str, stdout: &str, ending: &str) -> Output {
    sandbox.project.write("answer", stdout);
    let text = format!("cat answer; echo note >&2; {ending}");
    let args = ["run", "--add-event-name", "--dialect", "sh", "-c", &text];
    sandbox
        .run_with_stdin(&args, payload(event, "one"))
        .complains("note")
}

#[test]
fn an_answer_that_refuses_asks_or_informs_gets_the_name_of_its_event() {
    let sandbox = Sandbox::new();
    for (event, specific) in [
        (
            "PreToolUse",
            json!({"permissionDecision": "deny", "permissionDecisionReason": "né"}),
        ),
        ("PreToolUse", json!({"permissionDecision": "ask"})),
        (
            "PermissionRequest",
            json!({"decision": {"behavior": "deny", "message": "no"}}),
        ),
        ("UserPromptSubmit", json!({"additionalContext": "hint"})),
    ] {
        let mut expected = json!({"systemMessage": "kept", "hookSpecificOutput": specific});
        let output = answer(
            &sandbox,
            event,
            &format!("\u{feff}{expected:#}\r\n"),
            "exit 0",
        );
        expected["hookSpecificOutput"]["hookEventName"] = event.into();
        assert_eq!(output.exits(0).json(), expected);
    }
}

#[test]
fn an_answer_that_would_grant_or_rewrite_stays_rejected_and_other_output_is_untouched() {
    let sandbox = Sandbox::new();
    for stdout in [
        r#"{"hookSpecificOutput": {"permissionDecision": "allow"}}"#,
        r#"{"hookSpecificOutput": {"permissionDecision": "defer"}}"#,
        r#"{"hookSpecificOutput": {"permissionDecision": "ask", "updatedInput": {"command": "x"}}}"#,
        r#"{"hookSpecificOutput": {"decision": {"behavior": "allow"}}}"#,
        r#"{"hookSpecificOutput": {"updatedMCPToolOutput": "x"}}"#,
        r#"{"decision": "approve", "hookSpecificOutput": {"additionalContext": "x"}}"#,
        r#"{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "x"}}"#,
        r#"{"hookSpecificOutput": []}"#,
        r#"{"decision": "block"}"#,
        "[1]",
        "plain text",
        "",
    ] {
        assert_eq!(
            answer(&sandbox, "PreToolUse", stdout, "exit 0")
                .exits(0)
                .stdout,
            stdout
        );
    }
}

#[test]
fn exit_2_passes_on_with_its_output() {
    let stdout = r#"{"hookSpecificOutput": {"permissionDecision": "ask"}}"#;
    assert_eq!(
        answer(&Sandbox::new(), "PreToolUse", stdout, "exit 2")
            .exits(2)
            .stdout,
        stdout
    );
}
