//! `report` on transcripts that the real hosts wrote.

use crate::lab::{Claude, Codex, Model, Reply, Terminal};
use crate::support::{Sandbox, Value, handlers, hooks, json};

const LEAK: &str =
    "Next.\n\ncall\n<invoke name=\"Bash\">\n<parameter name=\"command\">ls</parameter>\n</invoke>";
const BLOCKS_ONCE: &str =
    r#"test -e asked || { touch asked; echo '{"decision":"block","reason":"Try again."}'; }"#;

/// The report on a machine whose transcripts hold nothing that it cannot read.
fn report(sandbox: &Sandbox, flags: &[&str], code: i32) -> Value {
    let report = sandbox
        .run(&[&["report", "--json", "--strict"], flags].concat())
        .exits(code)
        .json();
    assert_eq!(
        [&report["unparseable_lines"], &report["unknown_rows"]],
        [0, 0],
        "{report:#}"
    );
    report
}

#[test]
fn claude_codes_hooks_are_traced_to_their_plugin_and_rule() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    let broken = [
        json!({"command": "no-such-tool --check"}),
        json!({"command": "sleep 60", "timeout": 5, "statusMessage": "Checking"}),
        json!({"command": r#"echo Welcome; echo '{"decision":"block"}'"#}),
        json!({"command": r#"echo '{"hookSpecificOutput":{}}'"#}),
        json!({"command": "python3 \"${CLAUDE_PLUGIN_ROOT}/gone.py\""}),
    ];
    sandbox.claude_plugin("broken", &handlers("PreToolUse", broken));
    let wrapped = [
        "run",
        "--host",
        "claude",
        "--dialect",
        "sh",
        "-e",
        "echo ~22no good~22 >&2; exit 1",
    ];
    let wrapped = json!({"command": env!("CARGO_BIN_EXE_hookwright"), "args": wrapped});
    sandbox.claude_plugin(
        "wrapped",
        &handlers("Stop", [wrapped, json!({"command": "sleep 1"})]),
    );
    sandbox.user_settings(&hooks("SessionStart", &["exit 7"]));
    Claude(&sandbox).turn(&Model::runs("true"));

    let report = report(&sandbox, &[], 0);
    let expected = [
        (
            "no-such-tool",
            "failed",
            "broken@market",
            Some("missing-tool"),
        ),
        ("sleep 60", "timed_out", "broken@market", Some("hangs")),
        (
            "echo Welcome",
            "bad_output",
            "broken@market",
            Some("bad-output"),
        ),
        ("echo '{", "bad_output", "broken@market", Some("bad-output")),
        (
            "python3",
            "blocked_by_accident",
            "broken@market",
            Some("missing-script"),
        ),
        ("echo \"no good\"", "failed", "wrapped@market", None),
        ("sleep 1", "runs", "wrapped@market", None),
        ("exit 7", "failed", "user", None),
    ];
    let hooks = report["hooks"].as_array().unwrap();
    assert_eq!(hooks.len(), expected.len(), "{report:#}");
    for (command, counted, owner, rule) in expected {
        let hook = hooks
            .iter()
            .find(|hook| hook["command"].as_str().unwrap().starts_with(command))
            .expect(command);
        assert_eq!([&hook["runs"], &hook[counted]], [1, 1], "{hook:#}");
        assert!(
            hook["origins"][0]["id"]
                .as_str()
                .is_some_and(|id| id.starts_with(owner)),
            "{hook:#}"
        );
        assert_eq!(hook["rules"][0]["rule"].as_str(), rule, "{hook:#}");
        let is_in_its_files =
            rule.is_some_and(|rule| rule.starts_with("missing-")) || rule == Some("bad-output");
        assert_eq!(
            hook["rules"][0]["finding"].is_string(),
            is_in_its_files,
            "{hook:#}"
        );
        assert!(
            !command.starts_with("sleep") || hook["slow"] == true,
            "{hook:#}"
        );
    }
}

#[test]
fn claude_codes_stalled_turns_are_told_apart() {
    let sandbox = Sandbox::new();
    let malformed = || Reply::text(LEAK).with("stop_reason", "tool_use");
    let session = |model: Model| {
        Claude(&sandbox).turn(&model).events[0]["session_id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let silent = session(Model::new([
        Reply::shell("true"),
        Reply::empty(),
        Reply::empty(),
    ]));
    let given_up = session(Model::default().afterwards(malformed()));
    sandbox.user_settings(&hooks("Stop", &[BLOCKS_ONCE]));
    let rescued = session(Model::new([
        Reply::empty(),
        Reply::shell("true"),
        Reply::text(LEAK),
        Reply::shell("true"),
    ]));

    let one = report(&sandbox, &["--session", &silent], 1);
    assert_eq!(
        [
            &one["categories"]["empty_end_turn"],
            &one["turns"]["died_unguarded"]
        ],
        [2, 1]
    );
    let one = report(&sandbox, &["--session", &given_up], 1);
    assert_eq!(
        [
            &one["categories"]["malformed_retry_injected"],
            &one["categories"]["api_error"]
        ],
        [2, 1]
    );
    assert_eq!(one["turns"]["died_before_stop"], 1);
    let one = report(&sandbox, &["--session", &rescued], 0);
    assert_eq!(
        [
            &one["turns"]["rescued_by_host"],
            &one["turns"]["rescued_by_guard"],
            &one["by_token"]["call"]
        ],
        [1; 3]
    );
    assert_eq!(
        ["runs", "blocked", "failed"].map(|key| &one["hooks"][0][key]),
        [2, 1, 0]
    );
}

#[test]
fn the_guards_rescue_in_the_terminal_ui_is_counted_and_charted() {
    let sandbox = Sandbox::new();
    let guard = json!({"command": env!("CARGO_BIN_EXE_hookwright"), "args": ["guard", "stop", "--host", "claude"]});
    sandbox.user_settings(&handlers("Stop", [guard]));
    let replies = [
        Reply::text(LEAK),
        Reply::text("all over"),
        Reply::shell("touch busy; sleep 100"),
    ];
    let claude = Claude(&sandbox).terminal(&Model::new(replies));
    claude.enter("go ahead");
    claude.wait_for("all over");
    claude.enter("once more");
    claude.wait_until("the tool runs", || sandbox.project.join("busy").exists());
    claude.press("Escape");
    claude.wait_for("Interrupted");
    claude.enter("/exit");
    claude.exit_code();
    drop(claude);

    let report = report(&sandbox, &[], 0);
    assert_eq!(
        [
            &report["turns"]["rescued_by_guard"],
            &report["categories"]["empty_end_turn"]
        ],
        [1, 0]
    );
    Terminal::open(&sandbox, &sandbox.hookwright(&["report", "--since", "1h"])).wait_for("0  █");
}

#[test]
fn codexs_stalled_turns_are_told_apart() {
    let sandbox = Sandbox::new();
    sandbox
        .codex
        .write_json("hooks.json", &hooks("Stop", &[BLOCKS_ONCE]));
    Codex(&sandbox).exec(&Model::new([
        Reply::shell("true").with("text", "Looking."),
        Reply::empty(),
    ]));
    Codex(&sandbox).exec(&Model::new([Reply::empty().with("http_error", 400)]));
    let so_far = report(&sandbox, &[], 0);
    assert_eq!(
        ["empty_end_turn", "api_error", "invoke_leak"].map(|key| &so_far["categories"][key]),
        [1, 1, 0]
    );
    assert_eq!(so_far["turns"]["rescued_by_guard"], 1);

    let stderr = Codex(&sandbox).exec(&Model::says(LEAK)).output.stderr;
    let session = stderr
        .lines()
        .find_map(|line| line.strip_prefix("session id: "))
        .unwrap();
    let one = report(&sandbox, &["--session", session], 1);
    assert_eq!(
        [
            &one["scanned_files"],
            &one["categories"]["invoke_leak"],
            &one["turns"]["died_unguarded"]
        ],
        [1; 3]
    );
}
