//! What cannot be translated is passed on as it is, with one notice.

use super::{RECORDS, answer, call, event, refusal, says, shell_call, translated};
use crate::support::{Sandbox, json};

#[test]
fn a_payload_reaches_the_hook_as_it_came_and_the_session_is_told_once() {
    let sandbox = Sandbox::new();
    let payload = event(&sandbox, "BeforeModel", json!({}));
    let notices = [(); 2].map(|()| {
        let output = translated(&sandbox, "gemini", "", RECORDS, &payload).exits(0);
        output.stdout.contains("Claude Code has no such event")
    });
    assert_eq!(notices, [true, false]);
    assert_eq!(sandbox.home.read("seen"), format!("{payload}\n{payload}\n"));

    for payload in ["", "[1]", "{\"tool_name\": "] {
        let sandbox = Sandbox::new();
        translated(&sandbox, "codex", "", RECORDS, payload)
            .exits(0)
            .prints("it is not a JSON object");
        assert_eq!(sandbox.home.read("seen"), format!("{payload}\n"));
    }
}

#[test]
fn a_guard_still_refuses_a_payload_that_was_not_translated() {
    let sandbox = Sandbox::new();
    let deny = says(
        "PreToolUse",
        json!({"permissionDecision": "deny", "permissionDecisionReason": "why"}),
    );
    let no_file = call(
        &sandbox,
        "codex",
        "apply_patch",
        json!({"command": "nonsense"}),
    );
    for (host, payload) in [("gemini", "{"), ("copilot", "{"), ("codex", &no_file)] {
        let output = translated(&sandbox, host, "", &deny, payload);
        assert_eq!(refusal(host, &answer(output)), Some("why"), "{host}");
    }
    translated(&sandbox, "gemini", "", "exit 2", "{").exits(2);
}

#[test]
fn an_answer_reaches_the_host_as_it_came() {
    let sandbox = Sandbox::new();
    let output = translated(
        &sandbox,
        "codex",
        "",
        "echo {broken}",
        &shell_call(&sandbox, "codex"),
    );
    let output = output.exits(0).complains("not valid JSON");
    assert_eq!(output.stdout, "{broken}\n");
}

#[test]
fn a_payload_with_a_bom_or_half_a_character_is_still_translated() {
    let sandbox = Sandbox::new();
    let clean = call(
        &sandbox,
        "copilot",
        "Write",
        json!({"path": "a", "file_text": "HALF"}),
    );
    for payload in [
        format!("\u{feff}{clean}\r\n"),
        clean.replace("HALF", r"\ud83d"),
    ] {
        let text = "grep -q file_path && exit 2";
        let output = translated(&sandbox, "copilot", "", text, &payload);
        assert!(refusal("copilot", &answer(output)).is_some(), "{payload}");
    }
}
