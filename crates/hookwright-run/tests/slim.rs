//! The slim launcher, where it differs from `hookwright run`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

#[test]
fn started_with_no_arguments_it_says_so_on_every_call() {
    let home = tempfile::tempdir().unwrap();
    let from_claude =
        json!({"hook_event_name": "PreToolUse", "session_id": "s", "transcript_path": "t"});
    let from_copilot =
        json!({"hook_event_name": "PreToolUse", "session_id": "s", "timestamp": "now"});
    for (payload, key) in [
        (&from_claude, "systemMessage"),
        (&from_copilot, "permissionDecisionReason"),
    ]
    .repeat(2)
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hookwright-run"));
        command
            .env("HOOKWRIGHT_HOME", home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut launcher = command.spawn().unwrap();
        launcher
            .stdin
            .take()
            .unwrap()
            .write_all(payload.to_string().as_bytes())
            .unwrap();
        let output = launcher.wait_with_output().unwrap();
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            output.status.success() && answer[key].as_str().unwrap().contains("without arguments"),
            "{answer}"
        );
    }
}
