//! Which hooks count as open guards, and which as blocking by accident.

use super::section;
use crate::support::{Sandbox, Value, handlers, hooks, json};

const OPEN: &str = "everything through";
const BLOCKS: &str = "by accident";
const DOUBTFUL: &str = "may let through";
const OTHER: &str = "hook does not work";

const GUARD: &str = "#!/bin/sh\nif grep -q rm; then\n  echo Blocked >&2\n  exit 2\nfi\n";
const LOGGER: &str = "#!/bin/sh\n# exit 2 would block\ncat >/dev/null\n";
const JSON_GUARD: &str = "import json, sys\nif 'rm' in sys.stdin.read():\n    print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', 'permissionDecision': 'deny'}}))\n";
const EXITS_2_ON_ERRORS: &str =
    "import json, sys\ntry:\n    json.load(sys.stdin)\nexcept ValueError:\n    sys.exit(2)\n";
const LIBRARY: &str = "deny() { echo Blocked >&2; exit 2; }\nlog() { cat >/dev/null; }\n";

/// Installs one hook, and checks its heading against what it does to a harmless call.
#[track_caller]
fn assert_heading(heading: &str, event: &str, handler: Value, script: &str) {
    let sandbox = Sandbox::new();
    let handler = handler.to_string().replace("ROOT", "${CLAUDE_PLUGIN_ROOT}");
    let handler: Value = serde_json::from_str(&handler).unwrap();
    let plugin = sandbox.claude_plugin("demo", &handlers(event, [handler.clone()]));
    plugin.write("hook", script);
    plugin.write("lib.sh", LIBRARY);

    let screen = sandbox.run(&["status"]).exits(1).stdout;
    assert!(
        screen.lines().next().unwrap().contains(heading),
        "{handler}\n{screen}"
    );
    assert!(section(&screen, heading).contains("1 in demo"), "{screen}");
    if handler.get("onFailure").is_none() && event == "PreToolUse" {
        let code = sandbox.start_hook(&handler, Some(&plugin), "ls").code;
        assert_eq!(code == 2, heading == BLOCKS, "{handler} exits with {code}");
    }
}

#[test]
fn only_a_hook_that_would_refuse_is_called_a_guard() {
    let uses = |function| format!("#!/bin/bash\n. \"$CLAUDE_PLUGIN_ROOT/lib.sh\"\n{function}\n");
    let not_executable = r#""ROOT/hook""#;
    for (heading, event, command, script) in [
        (OPEN, "PreToolUse", not_executable, GUARD),
        (OTHER, "PreToolUse", not_executable, LOGGER),
        (OTHER, "SessionEnd", not_executable, GUARD),
        (OPEN, "pretooluse", r#"sh "ROOT/hook""#, GUARD),
        (OPEN, "PreToolUse", r#"python3 "ROOT/hook""#, JSON_GUARD),
        (
            OTHER,
            "PreToolUse",
            r#"python3 "ROOT/hook""#,
            "print('seen')\n",
        ),
        (
            OPEN,
            "PreToolUse",
            not_executable,
            &uses("grep -q rm && deny"),
        ),
        (OTHER, "PreToolUse", not_executable, &uses("log")),
        (
            OTHER,
            "PreToolUse",
            r#"python3 "ROOT/hook""#,
            EXITS_2_ON_ERRORS,
        ),
        (DOUBTFUL, "PreToolUse", r#"bash "ROOT/gone.sh""#, ""),
        (OTHER, "PostToolUse", r#"bash "ROOT/gone.sh""#, ""),
    ] {
        assert_heading(heading, event, json!({"command": command}), script);
    }
    let in_background = json!({"command": not_executable, "async": true});
    assert_heading(OTHER, "PreToolUse", in_background, GUARD);
}

#[test]
fn a_fault_that_ends_in_exit_code_2_or_fails_closed_blocks_by_accident() {
    let crlf = GUARD.replace('\n', "\r\n");
    for (heading, command, script) in [
        (BLOCKS, r#"bash "ROOT/hook""#, crlf.as_str()),
        (BLOCKS, "if true; then echo", ""),
        (OPEN, "bash ROOT/hook", GUARD),
    ] {
        assert_heading(heading, "PreToolUse", json!({"command": command}), script);
    }
    let fails_closed = json!({"command": r#""ROOT/hook""#, "onFailure": "block"});
    assert_heading(BLOCKS, "PreToolUse", fails_closed, GUARD);
}

#[test]
fn a_python_that_cannot_open_its_script_blocks_and_so_does_any_failed_start_on_gemini() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python3");
    sandbox.user_settings(&hooks("PreToolUse", &["python3 \"$HOME/gone.py\""]));
    sandbox.gemini_extension("notes", &hooks("BeforeTool", &["absent-program"]));
    let screen = sandbox.run(&["status"]).stdout;
    let rows = section(&screen, "2 hooks block by accident");
    assert!(rows.contains("user settings (claude)") && rows.contains("notes (gemini)"));
}

#[test]
fn a_guard_that_gave_up_without_jq_is_said_to_be_active_after_patch() {
    let sandbox = Sandbox::new();
    let check = "[ \"$(jq -r .tool_input.command)\" = rm ] && { echo Blocked >&2; exit 2; }";
    let script = format!("#!/bin/bash\ncommand -v jq >/dev/null || exit 0\n{check}\nexit 0\n");
    sandbox.home.script("guard.sh", script);
    sandbox.user_settings(&hooks("PreToolUse", &["~/guard.sh"]));
    sandbox.gemini_settings(&hooks("BeforeTool", &["~/guard.sh"]));
    let screen = sandbox.run(&["status"]).stdout;
    assert!(section(&screen, "2 guards let everything through").contains("jq is not installed"));
    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("2 guards are now active");
}

#[test]
fn a_guard_that_is_off_or_unapproved_stays_on_top() {
    let sandbox = Sandbox::new();
    let command = r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py""#;
    let plugin = sandbox.claude_plugin("demo", &hooks("PreToolUse", &[command]));
    plugin.write("a.py", JSON_GUARD);
    sandbox.codex_hooks(&hooks(
        "PreToolUse",
        &["grep -q rm && echo No >&2 && exit 2"],
    ));
    let screen = sandbox.run(&["patch"]).exits(1).prints("1 off").stdout;
    assert!(
        screen.starts_with("2 guards still let everything through"),
        "{screen}"
    );
    let rows = section(&screen, OPEN);
    assert!(
        rows.contains("install python") && rows.contains("approve it"),
        "{screen}"
    );
    assert!(!screen.contains("now active"), "{screen}");
}
