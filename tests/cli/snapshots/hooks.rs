//! The verbs that hosts and hooks start: `run`, `shell`, `jq` and the guards.

use super::recording::Recording;
use crate::support::{Sandbox, json, leaked_call};

#[test]
fn run() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python");
    let mut recording = Recording::new(&sandbox);
    for (host, event) in [
        ("claude", "PreToolUse"),
        ("codex", "Stop"),
        ("gemini", "BeforeTool"),
    ] {
        for (number, (options, text)) in [
            ("", "echo out; echo err >&2; exit 2"),
            ("--block-as-json", "echo 'not now' >&2; exit 2"),
            ("--supply python3,jq", "python3 a.py; jq -r .session_id"),
            ("--needs node", "node a.js"),
            ("--needs node --on-failure block", "node a.js"),
            ("--supervise", "echo 'it broke' >&2; exit 1"),
            ("--supervise", "echo '{broken'"),
            ("--off", "exit 2"),
        ]
        .into_iter()
        .enumerate()
        {
            // A notice is shown once in a session.
            let payload =
                json!({"session_id": format!("{host}-{number}"), "hook_event_name": event});
            let mut args = vec!["run", "--host", host, "--dialect", "sh"];
            args.extend(options.split_whitespace().chain(["-c", text]));
            recording.feed(&args, &format!("{payload}\n"));
        }
    }
    recording.run("run -- python3 a.py");
    recording.assert_matches("run");
}

/// The description names the system, and the shell differs with it.
#[cfg(target_os = "linux")]
#[test]
fn shell() {
    let sandbox = Sandbox::new();
    let mut recording = Recording::new(&sandbox);
    recording.text_and_json("shell --describe --dialect sh");
    recording.feed(&["shell", "-c", "echo out; echo err >&2; exit 7"], "");
    recording.feed(&["shell", "--max-output", "4", "-c", "echo 0123456789"], "");
    recording.run("shell --dialect pwsh -c dir");
    recording.assert_matches("shell");
}

#[test]
fn jq() {
    let sandbox = Sandbox::new();
    let mut recording = Recording::new(&sandbox);
    for args in [
        &["."][..],
        &["-r", ".a[1]"],
        &["-c", "keys"],
        &["-e", ".b"],
        &[".a.b"],
        &[".a |"],
    ] {
        recording.feed(&[&["jq"], args].concat(), "{\"a\": [1, \"two\"]}\n");
    }
    recording.feed(&["jq", "."], "{broken\n");
    recording.assert_matches("jq");
}

#[test]
fn guard_stop() {
    let sandbox = Sandbox::new();
    let mut recording = Recording::new(&sandbox);
    for (host, event, key) in [
        ("claude", "Stop", "last_assistant_message"),
        ("codex", "Stop", "last_assistant_message"),
        ("gemini", "AfterAgent", "prompt_response"),
    ] {
        for message in [leaked_call(), "Done.".into()] {
            let payload = json!({"session_id": host, "hook_event_name": event, "stop_hook_active": false, key: message});
            recording.feed(&["guard", "stop", "--host", host], &format!("{payload}\n"));
        }
    }
    let payload = json!({"session_id": "a", "hook_event_name": "Stop", "last_assistant_message": leaked_call()});
    recording.feed(&["guard", "stop", "--observe"], &format!("{payload}\n"));
    recording.feed(&["guard", "stop"], "not JSON\n");
    recording.feed(&["guard", "stop", "--check"], &leaked_call());
    recording.feed(&["guard", "stop", "--check"], "Done.\n");
    recording.run("guard stop --self-test");
    recording.assert_matches("guard-stop");
}

#[test]
fn guard_write_scope() {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.project.write(
        "scope.toml",
        "protected = ['secrets']\n\n[agents.writer]\nwrite = ['docs/**']\n",
    );
    sandbox.project.write("broken.toml", "agents = 1\n");
    let patch = "*** Begin Patch\n*** Add File: a.rs\n+x\n*** End Patch";
    let mut recording = Recording::new(&sandbox);
    for (options, event, tool, input) in [
        (
            "scope.toml",
            "PreToolUse",
            "Write",
            json!({"file_path": "docs/a.md"}),
        ),
        (
            "scope.toml",
            "PreToolUse",
            "Write",
            json!({"file_path": "a.rs"}),
        ),
        (
            "scope.toml",
            "PreToolUse",
            "Edit",
            json!({"file_path": "secrets"}),
        ),
        (
            "scope.toml",
            "PreToolUse",
            "Bash",
            json!({"command": "touch a.rs"}),
        ),
        (
            "scope.toml --host codex",
            "PreToolUse",
            "apply_patch",
            json!({"command": patch}),
        ),
        (
            "scope.toml --host gemini",
            "BeforeTool",
            "write_file",
            json!({"file_path": "secrets"}),
        ),
        (
            "broken.toml",
            "PreToolUse",
            "Write",
            json!({"file_path": "a.rs"}),
        ),
        (
            "broken.toml --on-failure block",
            "PreToolUse",
            "Write",
            json!({"file_path": "a.rs"}),
        ),
    ] {
        let payload = json!({
            "session_id": "a", "hook_event_name": event, "cwd": sandbox.project.as_str(), "agent_type": "writer",
            "tool_name": tool, "tool_input": input,
        });
        let args: Vec<_> = ["guard", "write-scope", "--policy"]
            .into_iter()
            .chain(options.split(' '))
            .collect();
        recording.feed(&args, &format!("{payload}\n"));
    }
    recording.assert_matches("guard-write-scope");
}
