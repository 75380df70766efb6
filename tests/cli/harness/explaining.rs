//! What `fire` and `test` say of a hook that fails, loses its refusal or is slow.

use super::{GUARD, fire, plugin};
use crate::support::{Sandbox, Value, handlers, hooks, json, labels};

#[test]
fn the_line_at_which_set_e_ends_a_script_is_named_and_the_hook_runs_once_as_it_would() {
    // Each row is a script, its exit code, its stdout and the line.
    let rows = [
        ("set -e\nx=$(false)\necho no", 1, "", json!(2)),
        ("set -e\n\n(exit 2)\nexit 0", 2, "", json!(3)),
        (
            "set -euo pipefail\ntrap 'echo bye' EXIT\nmain() {\n  (exit 5)\n}\nmain",
            5,
            "bye\n",
            json!(4),
        ),
        (
            "set -e\n. \"$CLAUDE_PLUGIN_ROOT/lib.sh\"\ncheck",
            1,
            "",
            json!(3),
        ),
        (
            "set -e\nf() { false; }\nf | :\nf || :\nexit 1",
            1,
            "",
            Value::Null,
        ),
        (
            "set -e\ntrap 'echo trapped; exit 0' ERR\nf() { (exit 1); }\nf",
            1,
            "",
            Value::Null,
        ),
        (
            "set -e\nrefuse() { echo no >&2; return 2; }\nrefuse",
            2,
            "",
            Value::Null,
        ),
    ];
    let sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        &hooks("PreToolUse", &[&format!("echo >>runs; {GUARD}")]),
    );
    plugin.write("lib.sh", "check() {\n  :\n  [ -e absent ]\n}\n");
    for (script, exit, stdout, line) in &rows {
        plugin.write("guard.sh", script);
        let fired = fire(&sandbox, &[]);
        let run = &fired["hooks"][0];
        assert_eq!(
            json!([
                run["exit"],
                run["stdout"],
                run["errexit"]["line"],
                fired["findings"][0]["line"]
            ]),
            json!([exit, stdout, line, line]),
            "{script}"
        );
    }
    assert_eq!(plugin.read("runs").lines().count(), rows.len());

    plugin.write("guard.sh", "set -ex\nfalse\n");
    assert_eq!(fire(&sandbox, &[])["hooks"][0]["stderr"], "+ false\n");
}

#[test]
fn where_the_shell_does_not_tell_the_likely_line_is_named() {
    let sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        &hooks("PreToolUse", &[r#"sh "${CLAUDE_PLUGIN_ROOT}/guard.sh""#]),
    );
    plugin.write(
        "guard.sh",
        "set -e\n[ -e absent ] || :\nx=$(echo | [ -e absent ])\nexit 0\n",
    );
    sandbox
        .run(&["fire", "PreToolUse", "."])
        .prints("probably ended it at line 3");
}

#[test]
fn any_exit_but_0_or_2_fails_the_runs_clause_unless_it_is_declared() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &hooks("PreToolUse", &[GUARD]));
    plugin.write("guard.sh", "set -e\nfalse\n");
    sandbox
        .run(&["test", "--contract"])
        .exits(1)
        .prints("runs: On an ordinary payload it exits 1")
        .prints("`set -e` ended guard.sh at line 2");
    plugin.write("hookwright.toml", "[test]\nexit_codes = [1]\n");
    plugin.write(
        "tests/hooks/fails.toml",
        "event = 'PreToolUse'\nexpect.exit = 1\n",
    );
    sandbox.run(&["test"]).exits(0);
}

#[test]
fn an_answer_that_is_meant_as_a_refusal_and_is_none_is_reported() {
    let exits_1 = "echo 'BLOCKED: no' >&2; exit 1";
    let sandbox = Sandbox::new();
    for (handler, expected) in [
        (json!({"command": exits_1}), "warning lost-refusal"),
        (json!({"command": exits_1, "onFailure": "block"}), ""),
        (json!({"command": exits_1, "async": true}), ""),
        (
            json!({"command": "echo no; exit 2"}),
            "warning lost-refusal",
        ),
        (
            json!({"command": r#"echo '{"additionalContext": "hi"}'"#}),
            "error bad-output",
        ),
    ] {
        plugin(&sandbox, &handlers("PreToolUse", [handler.clone()]));
        assert_eq!(
            labels(&fire(&sandbox, &[])).join(", "),
            expected,
            "{handler}"
        );
    }

    let plugin = plugin(
        &sandbox,
        &hooks("PreToolUse", &[r#"echo '{"block": true}'"#]),
    );
    plugin.write(
        "tests/hooks/a.toml",
        "event = 'PreToolUse'\nexpect.exit = 0\n",
    );
    sandbox
        .run(&["test"])
        .exits(1)
        .prints("error[lost-refusal]")
        .prints("bad-output: On an ordinary payload");
    plugin.write(
        "hookwright.toml",
        "[[test.waive]]\nclause = 'bad-output'\nreason = 'A log'\n",
    );
    sandbox.run(&["test"]).exits(0);
}

#[test]
fn a_slow_hook_is_called_slow_unless_nobody_waits_for_it() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("HOOKWRIGHT_SLOW_SECONDS", "0");
    let both = [
        json!({"command": "true"}),
        json!({"command": ":", "async": true}),
    ];
    plugin(&sandbox, &handlers("PreToolUse", both));
    assert_eq!(labels(&fire(&sandbox, &[])), ["warning slow-start"]);
    let tested = sandbox
        .run(&["test", "--contract", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(labels(&tested["contract"][0]), ["warning slow-start"]);
    assert_eq!(labels(&tested["contract"][1]), [""; 0]);
}
