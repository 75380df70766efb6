//! Repairs for Copilot CLI, which keep Claude Code's reading of the same file as it was.

use super::{found, machine, status};
use crate::support::{Sandbox, Value, handlers, hooks, json};

const FILE_GUARD: &str = r#"jq -r .tool_input.file_path | grep -q secret && exit 2; exit 0"#;

fn on_writes(text: &str) -> Value {
    let mut file = hooks("PreToolUse", &[text]);
    file["hooks"]["PreToolUse"][0]["matcher"] = "Edit|Write".into();
    file
}

fn refuses(sandbox: &Sandbox, file: &str) -> bool {
    let input = json!({"path": file, "file_text": "x"}).to_string();
    let call = ["--tool", "create", "--input", &input, "--format", "json"];
    let fire = ["fire", "PreToolUse", "--host", "copilot", "--yes"];
    let fired = sandbox.run(&[&fire[..], &call].concat()).json();
    fired["verdict"] == "block"
}

#[test]
fn a_plugins_guard_is_translated_and_restored() {
    let sandbox = machine();
    let plugin = sandbox.copilot_plugin("demo", &on_writes(FILE_GUARD));
    let before = plugin.snapshot();
    assert!(found(&sandbox).contains("error untranslated"));

    sandbox.run(&["patch"]).exits(0);
    assert_eq!(found(&sandbox), "");
    assert!(refuses(&sandbox, "secret") && !refuses(&sandbox, "notes"));
    sandbox.run(&["patch"]).prints("Nothing was changed");

    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn what_no_translation_can_give_stays_a_warning() {
    let sandbox = machine();
    let text = r#"grep -q assistant "$(jq -r .transcript_path)""#;
    sandbox.copilot_plugin("demo", &hooks("SessionEnd", &[text]));
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(found(&sandbox), "warning untranslated");
    let message = status(&sandbox)["findings"][0]["message"].to_string();
    assert!(message.contains("format of its own"), "{message}");
}

#[test]
fn a_hook_that_provides_for_copilot_is_left_alone() {
    let sandbox = machine();
    let nested =
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "a"}});
    let own = json!({"additionalContext": "a"});
    let text =
        format!(r#"if [ -z "${{COPILOT_CLI:-}}" ]; then echo '{nested}'; else echo '{own}'; fi"#);
    let plugin = sandbox.copilot_plugin(
        "demo",
        &hooks("SessionStart", &[r#"bash "${CLAUDE_PLUGIN_ROOT}/a.sh""#]),
    );
    plugin.write("a.sh", text);
    let before = plugin.snapshot();
    assert_eq!(found(&sandbox), "");
    sandbox.run(&["patch"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn an_empty_matcher_goes_and_the_file_loads() {
    let sandbox = machine();
    let mut file = hooks("PreToolUse", &["exit 2"]);
    file["hooks"]["PostToolUse"] =
        json!([{"matcher": "", "hooks": [{"type": "command", "command": "exit 0"}]}]);
    sandbox.copilot_plugin("demo", &file);
    assert!(!refuses(&sandbox, "a"));
    sandbox.run(&["heal"]).exits(0);
    assert!(refuses(&sandbox, "a"));
}

#[test]
fn a_local_hook_gets_a_line_for_copilot_which_follows_the_users_edits() {
    let sandbox = machine();
    let hint = |text: &str| hooks("SessionStart", &[&format!("echo {text}")]);
    let file = sandbox.local_settings(&hint("old"));
    let context = || {
        sandbox.run(&[
            "fire",
            "SessionStart",
            "--host",
            "copilot",
            "--yes",
            "--format",
            "json",
        ])
    };
    sandbox.run(&["patch"]).exits(0);
    context().prints(r#"additionalContext\":\"old"#);
    let mut settings = sandbox.project.read_json(&file);
    let command = &mut settings["hooks"]["SessionStart"][0]["hooks"][0]["command"];
    assert_eq!(*command, "echo old");

    *command = "echo new".into();
    sandbox.project.write_json(&file, &settings);
    assert_eq!(found(&sandbox), "error ignored-field");
    sandbox.run(&["patch"]).exits(0);
    context().prints(r#"additionalContext\":\"new"#);
}

#[test]
fn a_shared_file_is_not_edited_and_its_guard_gets_the_path_from_another_hook() {
    let sandbox = machine();
    sandbox.stand_in("jq");
    sandbox.project_settings(&on_writes(FILE_GUARD));
    let (project, own) = (sandbox.project.snapshot(), sandbox.copilot.snapshot());
    sandbox.run(&["patch"]);
    project.assert_unchanged();
    assert!(sandbox.copilot.join("hooks/hookwright-paths.json").exists());
    let payload = json!({"toolName": "create", "toolArgs": {"path": "a"}, "cwd": sandbox.project.as_str(), "sessionId": "s", "timestamp": 1});
    let answer = sandbox.run_with_stdin(
        hookwright_core::model::ADD_PATH_ARGS.as_slice(),
        payload.to_string(),
    );
    assert_eq!(
        answer.json(),
        json!({"modifiedArgs": {"path": "a", "file_path": sandbox.project.join("a")}})
    );

    sandbox.run(&["restore"]).exits(0);
    own.assert_unchanged();
}

#[test]
fn no_answer_is_given_force_that_its_author_kept_from_counting() {
    for (key, value) in [("if", json!("Bash(git *)")), ("async", json!(true))] {
        let sandbox = machine();
        let text = r#"echo '{"decision": "block", "reason": "no"}'"#;
        let file = handlers("PreToolUse", [json!({"command": text, key: value})]);
        let plugin = sandbox.copilot_plugin("demo", &file);
        let before = plugin.snapshot();
        sandbox.run(&["patch"]);
        before.assert_unchanged();
    }
}

#[test]
fn a_guard_that_cannot_start_is_said_to_lock_its_user_out_and_can_be_disabled() {
    let sandbox = machine();
    let file = json!({"version": 1, "hooks": {"preToolUse": [{"command": "no-such-guard"}]}});
    sandbox.copilot_hooks(&file);
    let before = sandbox.copilot.snapshot();
    sandbox
        .run(&["status"])
        .exits(1)
        .prints("blocks by accident");
    sandbox.run(&["patch"]).exits(1);
    before.assert_unchanged();
    assert!(refuses(&sandbox, "a"));

    let id = status(&sandbox)["findings"][0]["hook"].take();
    sandbox.run(&["disable", id.as_str().unwrap()]).exits(0);
    assert!(!refuses(&sandbox, "a"));
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn a_hook_that_never_refuses_no_longer_locks_its_user_out() {
    let sandbox = machine();
    sandbox.home.write("log.js", "console.error('a call');\n");
    let handler = json!({"command": r#"node "$HOME/log.js""#});
    sandbox.copilot_hooks(&json!({"version": 1, "hooks": {"preToolUse": [handler]}}));
    assert!(refuses(&sandbox, "a"));
    sandbox.run(&["patch"]).prints("Switched off 1 hook");
    assert!(!refuses(&sandbox, "a"));
}

#[test]
fn the_model_is_told_why_a_repaired_guard_cannot_start() {
    let sandbox = machine();
    let args = [
        "run",
        "--host",
        "copilot",
        "--on-failure",
        "block",
        "--",
        "no-such-guard",
    ];
    let payload = json!({"hook_event_name": "PreToolUse", "session_id": "s"});
    let answer = sandbox.run_with_stdin(&args, payload.to_string()).json();
    assert_eq!(answer["permissionDecision"], "deny");
    assert!(
        answer["permissionDecisionReason"]
            .to_string()
            .contains("no-such-guard")
    );
}

#[test]
fn a_file_that_cannot_be_understood_is_never_rewritten() {
    let sandbox = machine();
    sandbox
        .copilot
        .write("hooks/mine.json", "{\"hooks\": {\"preToolUse\": [");
    let before = sandbox.copilot.snapshot();
    assert_eq!(found(&sandbox), "error invalid-json");
    sandbox.run(&["patch"]).exits(1);
    before.assert_unchanged();
}

#[test]
fn uninstall_leaves_its_folder_as_it_was() {
    let sandbox = machine();
    let before = sandbox.copilot.snapshot();
    sandbox.run(&["install", "--guard", "on"]).exits(0);
    assert_eq!(status(&sandbox)["healing"]["copilot"], "not-fired");
    assert_eq!(found(&sandbox), "");
    sandbox.run(&["uninstall"]).exits(0);
    before.assert_unchanged();
}
