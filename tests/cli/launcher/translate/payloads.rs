//! What the hook is given.

use super::{call, event, patch, seen, translated};
use crate::support::{Sandbox, Value, feed, json};

fn calls(payloads: &[Value]) -> Value {
    let name_and_input = |payload: &Value| json!([payload["tool_name"], payload["tool_input"]]);
    payloads.iter().map(name_and_input).collect()
}

#[test]
fn each_hosts_tools_arrive_with_claude_codes_names_and_fields() {
    let sandbox = Sandbox::new();
    let file = sandbox.project.join("a.txt");
    let write = json!(["Write", {"file_path": file, "content": "x"}]);
    let edit = json!(["Edit", {"file_path": file, "old_string": "x", "new_string": "y", "replace_all": false}]);
    let read = json!(["Read", {"file_path": file}]);
    let shell = json!(["Bash", {"command": "ls"}]);
    let mcp = json!(["mcp__git__log", {"n": 1}]);
    #[rustfmt::skip]
    let rows = [
        ("copilot", "Write", json!({"path": file, "file_text": "x"}), &write),
        ("copilot", "Edit", json!({"path": "b/../a.txt", "old_str": "x", "new_str": "y"}), &edit),
        ("copilot", "Read", json!({"path": "a.txt"}), &read),
        ("copilot", "powershell", json!({"command": "ls"}), &shell),
        ("copilot", "git-log", json!({"n": 1}), &mcp),
        ("gemini", "write_file", json!({"file_path": "a.txt", "content": "x"}), &write),
        ("gemini", "replace", json!({"file_path": "a.txt", "old_string": "x", "new_string": "y"}), &edit),
        ("gemini", "read_file", json!({"file_path": "a.txt"}), &read),
        ("gemini", "run_shell_command", json!({"command": "ls"}), &shell),
        ("codex", "Bash", json!({"command": "ls"}), &shell),
        ("codex", "mcp__git__log", json!({"n": 1}), &mcp),
    ];
    for (host, tool, input, expected) in rows {
        let payloads = seen(&sandbox, host, "", &call(&sandbox, host, tool, input));
        assert_eq!(calls(&payloads), json!([expected]), "{host} {tool}");
        assert_eq!(payloads[0]["hook_event_name"], "PreToolUse");
    }
}

#[test]
fn a_patch_is_one_call_for_each_file_that_it_adds_changes_moves_or_deletes() {
    let sandbox = Sandbox::new();
    let text = patch(
        "*** Add File: new\n+a\n*** Update File: old\n*** Move to: moved\n@@\n same\n-b\n+c\n*** Delete File: gone\n",
    );
    let path = |name| sandbox.project.join(name);
    let expected = json!([
        ["Write", {"file_path": path("new"), "content": "a\n"}],
        ["Edit", {"file_path": path("old"), "old_string": "same\nb\n", "new_string": "same\nc\n", "replace_all": false}],
        ["Write", {"file_path": path("gone"), "content": ""}],
        ["Write", {"file_path": path("moved"), "content": "same\nc\n"}],
    ]);
    for (host, tool, input) in [
        ("codex", "apply_patch", json!({"command": text})),
        (
            "codex",
            "apply_patch",
            json!({"command": text.replace('\n', "\r\n")}),
        ),
        ("copilot", "Edit", json!(text)),
    ] {
        let payload = call(&sandbox, host, tool, input);
        assert_eq!(calls(&seen(&sandbox, host, "", &payload)), expected);
        let edits = seen(&sandbox, host, "--only Edit", &payload);
        assert_eq!(calls(&edits), json!([expected[1]]));
    }
}

#[test]
fn a_guard_is_asked_about_both_readings_of_a_tilde() {
    let sandbox = Sandbox::new();
    let payload = call(&sandbox, "copilot", "Read", json!({"path": "~/.ssh/id"}));
    let payloads = seen(&sandbox, "copilot", "", &payload);
    let paths = payloads.iter().map(|it| &it["tool_input"]["file_path"]);
    assert_eq!(
        json!(paths.collect::<Vec<_>>()),
        json!([
            sandbox.project.join("~/.ssh/id"),
            sandbox.home.join(".ssh/id")
        ])
    );
}

#[test]
fn keep_native_leaves_the_hosts_own_fields_beside_the_others() {
    let sandbox = Sandbox::new();
    let payload = call(&sandbox, "copilot", "Read", json!({"path": "a"}));
    assert_eq!(
        seen(&sandbox, "copilot", "--keep-native", &payload)[0]["tool_input"],
        json!({"path": "a", "file_path": sandbox.project.join("a")})
    );
}

#[test]
fn the_other_events_arrive_with_claude_codes_fields() {
    let sandbox = Sandbox::new();
    let result = json!({"tool_name": "Bash", "tool_input": {}, "tool_result": {"text_result_for_llm": "out"}});
    #[rustfmt::skip]
    let rows = [
        ("copilot", "SessionStart", json!({"source": "new"}), "SessionStart", "/source", "startup"),
        ("copilot", "PostToolUse", result, "PostToolUse", "/tool_response/stdout", "out"),
        ("gemini", "BeforeAgent", json!({"prompt": "hi"}), "UserPromptSubmit", "/prompt", "hi"),
        ("gemini", "AfterAgent", json!({"prompt_response": "bye"}), "Stop", "/last_assistant_message", "bye"),
        ("codex", "Stop", json!({"last_assistant_message": null}), "Stop", "/last_assistant_message", ""),
    ];
    for (host, name, fields, expected_name, pointer, expected) in rows {
        let payloads = seen(&sandbox, host, "", &event(&sandbox, name, fields));
        assert_eq!(payloads[0]["hook_event_name"], expected_name);
        assert_eq!(payloads[0].pointer(pointer).unwrap(), expected, "{name}");
    }
}

#[test]
fn a_hook_is_not_started_where_claude_code_would_not_start_it() {
    let sandbox = Sandbox::new();
    for (name, fields, options) in [
        ("Stop", json!({"agent_id": "helper"}), ""),
        ("SessionStart", json!({"source": "new"}), "--only compact"),
    ] {
        let payload = event(&sandbox, name, fields);
        assert_eq!(
            seen(&sandbox, "copilot", options, &payload),
            [Value::Null; 0]
        );
    }
}

#[test]
fn copilots_last_message_is_the_main_agents_from_its_transcript() {
    let sandbox = Sandbox::new();
    let time = "2026-01-01T00:00:01.000Z";
    let rows = [
        json!({"type": "assistant.message", "data": {"content": "earlier"}}),
        json!({"type": "assistant.message", "data": {"content": "all done"}}),
        json!({"type": "assistant.message", "agentId": "helper", "data": {"content": "a helper's"}}),
        json!({"type": "hook.start", "timestamp": time, "data": {}}),
    ];
    let file = sandbox
        .home
        .write("events.jsonl", rows.map(|row| format!("{row}\n")).concat());
    let last_message = |time: &str| {
        let fields = json!({"transcript_path": file, "timestamp": time});
        let mut payloads = seen(&sandbox, "copilot", "", &event(&sandbox, "Stop", fields));
        payloads[0]["last_assistant_message"].take()
    };
    assert_eq!(last_message(time), "all done");
    // The transcript never gets as far as this turn.
    assert_eq!(last_message("2026-01-01T00:00:02.000Z"), "");
}

#[test]
fn the_hook_starts_in_the_agents_folder_with_claude_codes_variables() {
    let mut sandbox = Sandbox::new();
    sandbox.project.write("marker", "project");
    let plugin = sandbox.home.folder("plugin");
    plugin.write("marker", "plugin");
    // As under a Codex that was started from another project's session of Claude Code.
    sandbox.set_env("CLAUDE_PROJECT_DIR", plugin.clone());
    let text = r#"cat marker "$CLAUDE_PROJECT_DIR/marker" "$CLAUDE_PLUGIN_ROOT/marker""#;
    let mut command = sandbox.hookwright(&["run", "--host", "codex", "--written-for", "claude"]);
    command.args([
        "--plugin-root",
        plugin.as_str(),
        "--dialect",
        "sh",
        "-c",
        text,
    ]);
    let payload = event(&sandbox, "SessionStart", json!({"source": "startup"}));
    feed(command.current_dir(&plugin), payload).prints("\"projectprojectplugin\"");
}

#[test]
fn on_claude_code_itself_nothing_is_changed() {
    let sandbox = Sandbox::new();
    let payload = call(&sandbox, "claude", "Read", json!({"file_path": "a"}));
    let output = translated(&sandbox, "claude", "", "cat; echo no >&2; exit 2", &payload);
    assert_eq!(
        (output.code, output.stdout, output.stderr),
        (2, payload, "no\n".into())
    );
}
