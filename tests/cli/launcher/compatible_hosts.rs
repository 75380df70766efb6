//! Copilot CLI and Cursor run Claude Code's hook files, and drop `args`.

use super::*;
use crate::support::{handlers, hooks};

const GUARD: &str = r#"python3 "$CLAUDE_PROJECT_DIR/g.py""#;

/// A machine on which the guard fails until it is wrapped, and then refuses.
fn with_dead_guard() -> Sandbox {
    let mut sandbox = Sandbox::with_home("O'Neil B");
    sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.project.clone());
    sandbox.project.write("g.py", "");
    sandbox.bin.program(
        "python",
        "#!/bin/sh\ncase \"$*\" in *-ok*) echo hookwright-ok 3.12 ;; *) exit 2 ;; esac\n",
    );
    sandbox
}

fn first_entry(sandbox: &Sandbox, file: &std::path::Path) -> Value {
    sandbox.root.read_json(file)["hooks"]["PreToolUse"][0]["hooks"][0].clone()
}

fn in_bash(sandbox: &Sandbox, line: &Value) -> Output {
    feed(&mut sandbox.bash(line.as_str().unwrap()), "{}")
}

fn from_copilot(event: &str) -> String {
    match event {
        "PermissionRequest" => json!({"hookName": "permissionRequest", "sessionId": "s", "timestamp": 1}),
        _ => json!({"hook_event_name": event, "session_id": "s", "timestamp": "2026-01-01T00:00:00Z"}),
    }
    .to_string()
}

#[test]
fn a_repair_in_a_projects_settings_has_a_line_for_copilot_that_goes_with_it() {
    for original in [
        json!({"command": GUARD}),
        json!({"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/g.py"]}),
    ] {
        let sandbox = with_dead_guard();
        let file = sandbox.local_settings(&handlers("PreToolUse", [original.clone()]));
        let before = sandbox.project.snapshot();
        sandbox.run(&["patch"]).exits(0);
        let entry = first_entry(&sandbox, &file);
        assert_eq!(entry["args"][0], "run");
        let launcher = exe(&native("O''Neil B/.hookwright/bin/hookwright"));
        assert!(
            entry["powershell"]
                .as_str()
                .unwrap()
                .contains(&format!("{launcher}' run ")),
            "{entry}"
        );
        assert!(
            !entry["bash"].as_str().unwrap().contains("--dialect sh"),
            "Copilot CLI's shell is bash"
        );
        in_bash(&sandbox, &entry["bash"]).exits(2);
        sandbox.run(&["restore"]).exits(0);
        before.assert_unchanged();
    }
}

#[test]
fn switching_a_hook_off_and_on_reaches_copilot_and_spares_the_authors_own_line() {
    let sandbox = with_dead_guard();
    let original = json!({"command": "exit 2", "powershell": "mine"});
    let file = sandbox.local_settings(&handlers("PreToolUse", [original]));
    let before = first_entry(&sandbox, &file);
    let id = sandbox.run(&["list", "--format", "json"]).json()["hooks"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    sandbox.run(&["disable", &id]).exits(0);
    let entry = first_entry(&sandbox, &file);
    assert_eq!(entry["powershell"], "mine");
    in_bash(&sandbox, &entry["bash"]).exits(0);
    sandbox.run(&["enable", &id]).exits(0);
    assert_eq!(first_entry(&sandbox, &file), before);
}

#[test]
fn on_a_machine_with_cursor_a_repair_needs_no_args() {
    let sandbox = with_dead_guard();
    sandbox.home.folder(".cursor");
    let exec_form = json!({"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/g.py"]});
    let files = [
        sandbox.user_settings(&hooks("PreToolUse", &[GUARD])),
        sandbox.local_settings(&handlers("PreToolUse", [exec_form])),
    ];
    let before = files.each_ref().map(|file| sandbox.root.read(file));
    sandbox.run(&["patch"]).exits(0);
    for file in &files {
        let entry = first_entry(&sandbox, file);
        assert_eq!(entry["args"], Value::Null);
        in_bash(&sandbox, &entry["command"]).exits(2);
    }
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(files.map(|file| sandbox.root.read(file)), before);
}

#[test]
fn started_bare_it_tells_each_host_in_the_way_that_the_host_shows() {
    const WHY: &str = "without arguments";
    let mut sandbox = Sandbox::new();
    let cursor = |event| {
        json!({"hook_event_name": event, "cursor_version": "2", "transcript_path": null})
            .to_string()
    };
    let denied = sandbox
        .run_with_stdin(&[], cursor("preToolUse"))
        .exits(0)
        .json();
    assert!(
        denied["permission"] == "deny" && denied["user_message"].as_str().unwrap().contains(WHY)
    );
    sandbox
        .run_with_stdin(&[], cursor("beforeSubmitPrompt"))
        .exits(1)
        .complains(WHY);

    sandbox.set_env("COPILOT_CLI", "1");
    let bare = |event| sandbox.run_with_stdin(&[], from_copilot(event));
    assert_eq!(
        bare("PreToolUse").exits(0).prints(WHY).json()["permissionDecision"],
        "deny"
    );
    assert_eq!(
        bare("PermissionRequest").exits(0).prints(WHY).json()["behavior"],
        "deny"
    );
    bare("SessionStart").exits(2).complains(WHY);

    // These hosts inherit the variable when they are started from Copilot CLI's shell.
    let claude_or_codex = json!({"hook_event_name": "PreToolUse", "transcript_path": null});
    let gemini =
        json!({"hook_event_name": "BeforeTool", "transcript_path": "t", "timestamp": "now"});
    for payload in [claude_or_codex, gemini] {
        let told = sandbox
            .run_with_stdin(&[], payload.to_string())
            .exits(0)
            .prints(WHY)
            .json();
        assert_eq!(
            told.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["systemMessage"]
        );
        sandbox.set_env("GEMINI_SESSION_ID", "s");
    }
}

#[test]
fn copilot_gets_notices_and_blocks_in_its_own_form() {
    let sandbox = Sandbox::new();
    let call = |args: &[&str], event| {
        sandbox.run_with_stdin(&[&["run"], args].concat(), from_copilot(event))
    };
    assert_eq!(
        call(&["./gone"], "PreToolUse")
            .exits(0)
            .prints("does not exist")
            .json()["type"],
        "progress"
    );
    for args in [
        &["--on-failure", "block", "./gone"][..],
        &["--block-as-json", "--dialect", "sh", "-c", "exit 2"],
    ] {
        assert_eq!(
            call(args, "PermissionRequest").exits(0).json()["behavior"],
            "deny"
        );
    }
}
