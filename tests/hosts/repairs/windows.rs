//! Windows' own faults, with `hookwright.exe` and `claude.exe` under Wine: dead, repaired, restored.

use super::forget_runs;
use crate::lab::{Model, Session, Wine};
use crate::support::{Folder, Sandbox, Value, handlers, hooks, json, json_lines, labels};

/// Each recorder reports its arguments and stdin, and exits with its first argument.
const RECORD_PY: &str = r#"import json, sys
print(json.dumps({"args": sys.argv[1:], "stdin": sys.stdin.buffer.read().decode()}), file=sys.stderr)
sys.exit(int(sys.argv[1]))
"#;
const RECORD_JS: &str = r#"const args = process.argv.slice(2);
console.error(JSON.stringify({ args, stdin: require("fs").readFileSync(0, "utf8") }));
process.exitCode = Number(args[0]);
"#;
/// Read in code page 1252, the payload no longer holds the word, and the guard lets the call through.
const GUARD_PY: &str = r#"import json, sys
if "Müller" in json.load(sys.stdin)["tool_input"]["command"]:
    print("not Müller", file=sys.stderr)
    sys.exit(2)
"#;

const SOUND: &str = r#"node "${CLAUDE_PLUGIN_ROOT}/scripts/record.js" 10"#;
const DEAD_ALIAS: &str =
    r#"python3 "${CLAUDE_PLUGIN_ROOT}/scripts/record.py" 11 'two words' 'a\d' "" '50% "é"'"#;
const BACKSLASHES: &str =
    r#"node "${CLAUDE_PLUGIN_ROOT}"\scripts\record.js 12 'two words' 'a\d' "" '50% "é"'"#;
const UNQUOTED: &str =
    r#"node ${CLAUDE_PLUGIN_ROOT}/scripts/record.js 13 'two words' 'a\d' "" '50% "é"'"#;
const BACKSLASHES_IN_SETTINGS: &str = r#"node C:\bin\record.js 14 'two words' 'a\d' "" '50% "é"'"#;
const CODE_PAGE: &str = r#"python "${CLAUDE_PLUGIN_ROOT}/scripts/guard.py""#;

fn install(sandbox: &Sandbox) -> Folder {
    let commands = [SOUND, DEAD_ALIAS, BACKSLASHES, UNQUOTED, CODE_PAGE];
    let plugin = sandbox.claude_plugin("faults", &hooks("PreToolUse", &commands));
    plugin.write("scripts/record.py", RECORD_PY);
    plugin.write("scripts/record.js", RECORD_JS);
    plugin.write("scripts/guard.py", GUARD_PY);
    sandbox.bin.write("record.js", RECORD_JS);
    sandbox.user_settings(&hooks("PreToolUse", &[BACKSLASHES_IN_SETTINGS]));
    plugin
}

fn turn(wine: &Wine, model: &Model) -> Session {
    let session = wine.claude(model);
    forget_runs(&wine.sandbox);
    session
}

#[track_caller]
fn recorded(session: &Session, code: i32) -> Value {
    let hook = session.hooks.iter().find(|hook| hook.code == Some(code));
    let record = hook.and_then(|hook| json_lines(&hook.stderr).pop());
    record.unwrap_or_else(|| panic!("no recorder exited with {code} in {session:?}"))
}

/// The recorder got its author's arguments, and the very bytes that the untouched hook got.
#[track_caller]
fn assert_works(session: &Session, code: i32) {
    let args = json!([code.to_string(), "two words", r"a\d", "", r#"50% "é""#]);
    assert_eq!(
        recorded(session, code),
        json!({"args": args, "stdin": recorded(session, 10)["stdin"]})
    );
}

#[track_caller]
fn assert_guard_blocks(session: &Session) {
    let has_refused = session
        .hooks
        .iter()
        .any(|hook| hook.code == Some(2) && hook.stderr.contains("not Müller"));
    assert!(has_refused && session.tool().blocked, "{session:?}");
}

#[test]
fn dead_hooks_work_after_patch_even_without_git_bash_and_restore_is_exact() {
    let mut wine = Wine::new();
    wine.add_store_alias("python3");
    let sandbox = &wine.sandbox;
    let plugin = install(sandbox);
    let model = Model::runs("echo Müller > ran");

    let dead = wine.claude(&model);
    assert_eq!(dead.codes("PreToolUse"), [0, 1, 1, 1, 10, 49], "{dead:?}");
    assert!(sandbox.project.join("ran").exists(), "{dead:?}");
    sandbox.project.remove("ran");

    let (files, settings) = (
        plugin.snapshot(),
        sandbox.claude.read_bytes("settings.json"),
    );
    let status = wine.run(&["status", "--format", "json"]).exits(1).json();
    for rule in [
        "dead-interpreter",
        "python-encoding",
        "backslash-path",
        "unquoted-path",
        "failing-hook",
    ] {
        let is_error = |finding: &Value| finding["rule"] == rule && finding["severity"] == "error";
        assert!(
            status["findings"].as_array().unwrap().iter().any(is_error),
            "no {rule} in {status:#}"
        );
    }
    forget_runs(sandbox);
    wine.run(&["patch"]).exits(0);
    assert_eq!(
        plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"],
        SOUND
    );

    let repaired = turn(&wine, &model);
    assert_eq!(
        repaired.codes("PreToolUse"),
        [2, 10, 11, 12, 13, 14],
        "{repaired:?}"
    );
    (11..=14).for_each(|code| assert_works(&repaired, code));
    assert_guard_blocks(&repaired);

    wine.remove_git_bash();
    let without_bash = turn(&wine, &model);
    assert_eq!(
        recorded(&without_bash, 11)["args"],
        recorded(&repaired, 11)["args"]
    );
    assert!(
        recorded(&without_bash, 11)["stdin"]
            .as_str()
            .unwrap()
            .contains(r#""tool_name":"PowerShell""#)
    );
    assert_guard_blocks(&without_bash);
    assert!(!sandbox.project.join("ran").exists());

    wine.run(&["restore"]).exits(0);
    files.assert_unchanged();
    assert_eq!(sandbox.claude.read_bytes("settings.json"), settings);
}

/// Public reports of hooks that were written for another Windows shell than the one that runs them.
#[test]
fn commands_for_the_wrong_windows_shell_work_after_patch() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let words = ["two words", r"a\d", "", r#"50% "é""#];
    let operator = format!(
        "& {}",
        UNQUOTED.replace(
            "${CLAUDE_PLUGIN_ROOT}/scripts/record.js 13",
            r#""${CLAUDE_PLUGIN_ROOT}/scripts/record.js" 11"#
        )
    );
    let exec_form = |file: &str, code: &str| json!({"command": format!("${{CLAUDE_PLUGIN_ROOT}}/scripts/{file}"), "args": ([&[code][..], &words].concat())});
    let all = [
        json!({"command": SOUND}),
        json!({"command": operator}),
        exec_form("record.py", "12"),
        exec_form("record.sh", "13"),
        json!({"command": r#"cmd /d /s /c ""C:\bin\exit.cmd" 14""#}),
        json!({"command": r#"node "${CLAUDE_PLUGIN_ROOT}/scripts/record.js" 15 >NUL"#}),
    ];
    let plugin = sandbox.claude_plugin("faults", &handlers("PreToolUse", all));
    plugin.write("scripts/record.py", RECORD_PY);
    plugin.write("scripts/record.js", RECORD_JS);
    plugin.write(
        "scripts/record.sh",
        "#!/bin/bash\nnode \"$CLAUDE_PLUGIN_ROOT/scripts/record.js\" \"$@\"\n",
    );
    sandbox.bin.write("exit.cmd", "@exit /b %1\r\n");
    let model = Model::runs("echo ok");

    let dead = turn(&wine, &model);
    let files = plugin.snapshot();
    assert!(
        (11..=14).all(|code| !dead.codes("PreToolUse").contains(&code)),
        "{dead:?}"
    );
    wine.run(&["patch"])
        .exits(0)
        .prints("6 with no fault found");
    let repaired = turn(&wine, &model);
    assert_eq!(
        repaired.codes("PreToolUse"),
        [10, 11, 12, 13, 14, 15],
        "{repaired:?}"
    );
    (11..=13).for_each(|code| assert_works(&repaired, code));
    wine.run(&["restore"]).exits(0);
    files.assert_unchanged();
}

#[test]
fn without_git_bash_what_can_run_does_and_the_rest_is_off() {
    let wine = Wine::new();
    wine.remove_git_bash();
    let sandbox = &wine.sandbox;
    let closed_early = UNQUOTED.replace("${CLAUDE_PLUGIN_ROOT}", r#""$CLAUDE_PLUGIN_ROOT""#);
    let all = [
        json!({"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/record.js", "10"]}),
        json!({"command": DEAD_ALIAS.replace("python3", "python"), "shell": "bash"}),
        json!({"command": closed_early}),
        json!({"command": r#""${CLAUDE_PLUGIN_ROOT}"/scripts/a.sh"#}),
    ];
    let plugin = sandbox.claude_plugin("faults", &handlers("PreToolUse", all));
    plugin.write("scripts/record.py", RECORD_PY);
    plugin.write("scripts/record.js", RECORD_JS);
    plugin.write("scripts/a.sh", "#!/bin/bash\n");
    let on_bash = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 20"}]});
    sandbox.user_settings(&json!({"hooks": {"PreToolUse": [on_bash]}}));
    let model = Model::runs("echo ok");

    assert_eq!(turn(&wine, &model).codes("PreToolUse"), [1, 1, 1, 10]);
    let report = wine.run(&["patch", "--format", "json"]).exits(1).json();
    assert_eq!(
        labels(&report),
        [
            "error dead-matcher",
            "off dead-interpreter",
            "off wrong-shell"
        ]
    );
    assert_eq!(report["install"], json!(["winget install Git.Git"]));
    let repaired = turn(&wine, &model);
    assert_eq!(
        repaired.codes("PreToolUse"),
        [0, 10, 11, 13],
        "{repaired:?}"
    );
    [11, 13]
        .into_iter()
        .for_each(|code| assert_works(&repaired, code));
}

#[test]
fn git_bash_runs_scripts_with_windows_line_ends_and_they_are_left_alone() {
    let wine = Wine::new();
    let commands = [
        r#""${CLAUDE_PLUGIN_ROOT}/exit.sh" 11"#,
        r#"bash "${CLAUDE_PLUGIN_ROOT}/exit.sh" 12"#,
        r#""${CLAUDE_PLUGIN_ROOT}/sources.sh" 13"#,
    ];
    let plugin = wine
        .sandbox
        .claude_plugin("crlf", &hooks("PreToolUse", &commands));
    plugin.write(
        "exit.sh",
        "#!/bin/bash\r\nset -eu\r\nif true; then\r\n  exit \"$1\"\r\nfi\r\n",
    );
    plugin.write(
        "sources.sh",
        "#!/bin/bash\r\n. \"$CLAUDE_PLUGIN_ROOT/exit.sh\"\r\n",
    );
    assert_eq!(
        turn(&wine, &Model::runs("echo ok")).codes("PreToolUse"),
        [11, 12, 13]
    );
    let before = plugin.snapshot();
    let report = wine.run(&["patch", "--format", "json"]).exits(0).json();
    assert_eq!(labels(&report), ["note crlf"; 4]);
    before.assert_unchanged();
}
