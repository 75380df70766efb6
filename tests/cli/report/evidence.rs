//! What `status`, `list`, `patch` and `report` make of the records of a hook's runs.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::rows::*;
use crate::support::{Sandbox, Value, handlers, hooks, json, labels, slashed};

const COMMAND: &str = "cat notes.txt";
const NODE_CRASH: &str = "node:internal/modules/cjs/loader:1210\n  throw err;\n\nError: Cannot find module 'x\u{1b}[2J'\n    at f (node:internal:1:2)";

/// A session that started in `folder`, with a second between its rows. It ends before any file of the sandbox was
/// written, apart from those given to [`backdate`].
fn session(sandbox: &Sandbox, folder: &Path, hour: u32, rows: &[Value]) {
    let stamped = rows.iter().enumerate().map(|(second, row)| {
        let time = format!("2024-03-01T{hour:02}:00:{second:02}Z");
        with(with(row.clone(), "timestamp", time), "cwd", folder.to_str())
    });
    let name = format!("projects/p/{hour}.jsonl");
    sandbox
        .claude
        .write(name, lines(&stamped.collect::<Vec<_>>()));
}

fn backdate(file: &Path) {
    let in_2020 = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000);
    let file = File::options().write(true).open(file).unwrap();
    file.set_modified(in_2020).unwrap();
}

/// "broken seen", "works read" and their like, for each hook.
fn states(sandbox: &Sandbox) -> Vec<String> {
    let state = |hook: &Value| format!("{} {}", hook["state"], hook["evidence"]).replace('"', "");
    sandbox.listed().iter().map(state).collect()
}

fn before_tool(kind: &str, tool: &str, mut fields: Value) -> Value {
    fields["command"] = COMMAND.into();
    fields["hookName"] = format!("PreToolUse:{tool}").into();
    hook(kind, "PreToolUse", fields)
}

fn tool_call(tool: &str, is_error: bool) -> [Value; 2] {
    let result = json!({"type": "tool_result", "tool_use_id": "t", "is_error": is_error});
    [
        message(
            json!([{"type": "tool_use", "id": "t", "name": tool}]),
            "tool_use",
        ),
        json!({"type": "user", "message": {"content": [result]}}),
    ]
}

#[test]
fn a_failure_stands_until_a_sound_run_follows_it() {
    let sandbox = Sandbox::new();
    sandbox.project_settings(&hooks("PreToolUse", &[COMMAND]));
    let fields = json!({"exitCode": 1, "stderr": NODE_CRASH});
    let fails = before_tool("hook_non_blocking_error", "Bash", fields);
    let says = |stderr| {
        before_tool(
            "hook_success",
            "Bash",
            json!({"exitCode": 0, "stderr": stderr}),
        )
    };
    let refuses = result(&format!(
        "PreToolUse:Bash hook error: [{COMMAND}]: Not that."
    ));
    let [call, done] = tool_call("Bash", false);
    let after_failure = |later: &[Value]| [std::slice::from_ref(&fails), later].concat();
    let five_reads: Vec<_> = (0..5).flat_map(|_| tool_call("Read", false)).collect();
    let cases = [
        (vec![call.clone(), done.clone()], "works read"),
        (vec![says("warning: error in cache")], "works read"),
        (vec![says("checked")], "works seen"),
        (vec![says("bun not found")], "broken seen"),
        (after_failure(&[says("checked")]), "works seen"),
        (after_failure(&[refuses]), "works seen"),
        (after_failure(&tool_call("Bash", false)), "works read"),
        (after_failure(&five_reads), "works read"),
        (after_failure(&tool_call("Read", false)), "broken seen"),
        (after_failure(&tool_call("Bash", true)), "broken seen"),
        (
            vec![says("checked"), call, fails.clone(), done],
            "broken seen",
        ),
    ];
    for (rows, expected) in cases {
        session(&sandbox, &sandbox.project, 1, &rows);
        assert_eq!(states(&sandbox), [expected], "{}", lines(&rows));
    }

    let before = sandbox.root.snapshot();
    let status = sandbox.run(&["status", "--verbose"]).exits(1);
    let status = status.prints(r"Error: Cannot find module 'x\u{1b}[2J'");
    assert!(!status.stdout.contains("loader:1210") && !status.stdout.contains('\u{1b}'));
    let patched = sandbox.run(&["patch", "--format", "json"]).exits(1).json();
    assert_eq!(labels(&patched), ["error failing-hook"]);
    assert_eq!(patched["hook_states"][0]["evidence"], "seen");
    assert_eq!(report(&sandbox, &[])["hooks"][0]["now"], "failing");
    before.assert_unchanged();
}

#[test]
fn a_failure_from_before_a_change_does_not_count() {
    let sandbox = Sandbox::new();
    let quoted = "sh \"${CLAUDE_PLUGIN_ROOT}/a.sh\"";
    let plugin = sandbox.claude_plugin("p", &hooks("Stop", &[quoted]));
    let script = plugin.script("a.sh", "#!/bin/sh\ntrue\n");
    let manifest = plugin.join(".claude-plugin/plugin.json");
    let old_version = slashed(plugin.with_file_name("0.9.0"));
    let cases = [
        // The hooks file is newer than the failure, and the entry in it is the same.
        (quoted, "it broke".into(), None, "broken seen"),
        (quoted, "it broke".into(), Some(&script), "works read"),
        (quoted, "it broke".into(), Some(&manifest), "works read"),
        (
            quoted,
            format!("{old_version}/a.sh: 2: it broke"),
            None,
            "works read",
        ),
        (
            "sh ${CLAUDE_PLUGIN_ROOT}/a.sh",
            "it broke".into(),
            None,
            "works read",
        ),
    ];
    for (command, said, written, expected) in cases {
        session(
            &sandbox,
            &sandbox.project,
            1,
            &[failure("Stop", command, &said)],
        );
        backdate(&script);
        backdate(&manifest);
        if let Some(file) = written {
            std::fs::write(file, std::fs::read(file).unwrap()).unwrap();
        }
        assert_eq!(states(&sandbox), [expected], "{command} {said} {written:?}");
    }
    sandbox.run(&["report"]).exits(0).prints("repaired since");

    let lacks_tool = failure("Stop", quoted, "a.sh: line 2: mytool: command not found");
    session(&sandbox, &sandbox.project, 1, &[lacks_tool]);
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("Install `mytool`");
    sandbox.bin.program("mytool", "true");
    sandbox
        .run(&["status", "--verbose"])
        .exits(0)
        .prints("1 with no fault found");
}

#[test]
fn a_record_counts_only_against_the_hook_that_it_can_be_of() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["cat a"]));
    sandbox.project_settings(&hooks("Stop", &["cat b"]));
    let failures = [
        failure("Stop", "cat a", "no"),
        failure("Stop", "cat b", "no"),
    ];
    session(&sandbox, &sandbox.project.join("nested"), 2, &failures);
    assert_eq!(states(&sandbox), ["broken seen", "works read"]);

    let sound = stop_summary(json!([{"command": "cat a", "durationMs": 3}]));
    session(&sandbox, &sandbox.project, 1, &[sound]);
    assert_eq!(labels(&sandbox.status()), ["warning failing-hook"]);

    let sandbox = Sandbox::new();
    let command = "sh \"${CLAUDE_PLUGIN_ROOT}/a.sh\"";
    for name in ["one", "two"] {
        let plugin = sandbox.claude_plugin(name, &hooks("Stop", &[command]));
        backdate(&plugin.script("a.sh", format!("#!/bin/sh\n# plugin {name} gave up\n")));
        backdate(&plugin.join(".claude-plugin/plugin.json"));
    }
    let fails = |said| {
        let mut row = failure("Stop", command, said);
        row["attachment"]["toolUseID"] = "same".into();
        row
    };
    let cases = [
        (vec![fails("no")], ["works read", "works read"]),
        (
            vec![fails("plugin two gave up")],
            ["works read", "broken seen"],
        ),
        (
            vec![fails("no"), fails("no")],
            ["broken seen", "broken seen"],
        ),
    ];
    for (rows, expected) in cases {
        session(&sandbox, &sandbox.project, 1, &rows);
        assert_eq!(states(&sandbox), expected, "{}", lines(&rows));
    }
}

#[test]
fn a_failure_is_explained_where_its_message_does_not_do_that() {
    let silent = |command: &str, code: i32| {
        let fields = json!({"command": command, "exitCode": code, "stderr": "No stderr output"});
        hook("hook_non_blocking_error", "Stop", fields)
    };
    let curl = "curl -s -m 1 'http://127.0.0.1:45871/state?now=idle' >/dev/null 2>&1";
    let strict = "set -e; plan=$(grep -o plans/); true";
    let gone = "sh \"$HOME/gone.sh\"";
    let sandbox = Sandbox::new();
    sandbox.bin.program("curl", "true");
    sandbox.user_settings(&hooks("Stop", &[curl, strict, gone]));
    let rows = [
        silent(curl, 7),
        silent(strict, 1),
        failure("Stop", gone, "it is gone"),
    ];
    session(&sandbox, &sandbox.project, 1, &rows);
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("curl could not connect (exit 7), and its message is thrown away")
        .prints("put `|| true` after")
        .prints("exit code 1, with no message")
        .prints("`set -e` ends a script")
        .prints("it is gone");
    assert_eq!(
        labels(&sandbox.status()),
        [
            "error failing-hook",
            "error failing-hook",
            "error missing-script"
        ]
    );
    // The repair is later than the failure, also when it is not written.
    let patched = sandbox.run(&["patch", "--dry-run", "--verbose"]).exits(1);
    assert!(!patched.stdout.contains("it is gone"), "{patched:?}");
}

#[test]
fn the_launchers_answer_for_a_hook_that_crashed_is_no_sound_run() {
    let sandbox = Sandbox::new();
    let args = [
        "run",
        "--host",
        "claude",
        "--supervise",
        "--dialect",
        "bash",
        "-c",
        "exit 3",
    ];
    let launcher = env!("CARGO_BIN_EXE_hookwright");
    sandbox.user_settings(&handlers(
        "Stop",
        [json!({"command": launcher, "args": args})],
    ));
    sandbox.run(&args).exits(0);
    let recorded = json!([{"command": format!("{launcher} {}", args.join(" ")), "durationMs": 9}]);
    sandbox
        .claude
        .write("projects/p/s.jsonl", lines(&[stop_summary(recorded)]));
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("The launcher recorded that this hook crashed with exit code 3")
        .prints("0 working");
}

#[test]
fn only_a_hook_that_was_seen_to_work_is_said_to() {
    let sandbox = Sandbox::new();
    sandbox.bin.program("mytool", "true");
    let entries = [
        json!({"command": "cat a"}),
        json!({"command": "cat b"}),
        json!({"command": "mytool hook"}),
        json!({"type": "prompt", "prompt": "Is it done?"}),
    ];
    sandbox.user_settings(&handlers("Stop", entries));
    let ran = stop_summary(json!([{"command": "cat a", "durationMs": 3}]));
    session(&sandbox, &sandbox.project, 1, &[ran]);
    assert_eq!(
        states(&sandbox),
        ["works seen", "works read", "works unread", "works unread"]
    );
    for args in [
        &["status", "--verbose"][..],
        &["list"],
        &["patch", "--verbose"],
    ] {
        sandbox
            .run(args)
            .exits(0)
            .prints("1 working, 3 with no fault found")
            .prints("`mytool` is a program with no script to read");
    }
    assert_eq!(sandbox.run(&["list"]).stdout.matches(" works ").count(), 1);
}

#[test]
fn both_ends_of_a_huge_damaged_transcript_are_read() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("SessionStart", &["cat a"]));
    sandbox.user_settings(&hooks("Stop", &["cat b"]));
    let far_future = on("9999-01-01", failure("Stop", "cat b", &"é".repeat(100_000)));
    let transcript = lines(&[failure("SessionStart", "cat a", "no")])
        + &"{\"torn\":".repeat(500_000)
        + "\n"
        + &lines(&[far_future])
        + "{\"type\":\"user";
    sandbox.claude.write("projects/p/s.jsonl", transcript);
    assert_eq!(states(&sandbox), ["broken seen"; 2]);
    assert!(sandbox.run(&["status"]).stdout.len() < 5000);
}

#[test]
fn report_counts_a_merge_conflict_as_an_accident_and_says_what_codex_leaves_out() {
    let said = "UserPromptSubmit operation blocked by hook:\n[\"$CLAUDE_PROJECT_DIR\"/tools/note.sh]: \
        /p/tools/note.sh: line 3: syntax error near unexpected token `<<<'\n\n\nOriginal prompt: hi";
    let notice = json!({"kind": "blocked", "event": "UserPromptSubmit"});
    let blocked = json!({"type": "system", "subtype": "informational", "content": said, "promptHookNotice": notice});
    let sandbox = machine_with(lines(&[blocked]));
    assert_eq!(report(&sandbox, &[])["hooks"][0]["blocked_by_accident"], 1);

    let rollout = "sessions/2024/03/01/rollout-2024-03-01T12-00-00-abc.jsonl";
    sandbox
        .codex
        .write(rollout, lines(&[codex("session_meta", json!({}))]));
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("Codex records no hook runs");
}
