//! The launcher while it records: the hook's result is the same, and the record is right.

use super::{DENY, call_tool, column, runs, tracing, user_handlers};
use crate::support::{Output, Sandbox, Value, handlers, hooks, json};

pub(super) fn results(outputs: Vec<Output>) -> Vec<(i32, String, String)> {
    outputs
        .into_iter()
        .map(|it| (it.code, it.stdout, it.stderr))
        .collect()
}

#[test]
fn no_result_changes_and_each_verdict_is_the_hosts() {
    let table = [
        ("true", "pass", "succeeded"),
        (
            "read -r line; echo \"$line\"; echo note >&2",
            "pass",
            "succeeded",
        ),
        ("echo why >&2; exit 2", "block", "blocked"),
        (DENY, "block", "blocked"),
        (&DENY.replace("deny", "ask"), "ask", "succeeded"),
        (&format!("echo hello; {DENY}"), "pass", "bad-output"),
        ("no-such-guard", "pass", "failed"),
        ("exit 143", "pass", "inconclusive"),
        (
            "echo \"python3: can't open file 'g.py'\" >&2; exit 2",
            "block",
            "blocked-by-accident",
        ),
    ];
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", &table.map(|row| row.0)));
    let untraced = results(call_tool(&sandbox, "secret command"));
    sandbox.run(&["trace", "on"]).exits(0);
    assert_eq!(results(call_tool(&sandbox, "secret command")), untraced);

    let runs = runs(&sandbox);
    assert_eq!(column(&runs, "hook"), column(&sandbox.listed(), "id"));
    assert_eq!(column(&runs, "verdict"), table.map(|row| row.1));
    assert_eq!(column(&runs, "result"), table.map(|row| row.2));
    assert_eq!(
        column(&runs, "exit"),
        untraced.iter().map(|it| it.0).collect::<Vec<_>>()
    );
    assert_eq!(
        [&runs[0]["event"], &runs[0]["tool"]],
        ["PreToolUse", "Bash"]
    );
    let log = sandbox.home.read(".hookwright/trace/runs.jsonl");
    assert!(
        ["secret", "why", "hello"]
            .iter()
            .all(|word| !log.contains(word)),
        "{log}"
    );
    assert!(!sandbox.home.join(".hookwright/trace/payloads").exists());
}

#[test]
fn the_entry_decides_what_a_failure_and_a_refusal_count_for() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&handlers(
        "PreToolUse",
        [
            json!({"command": "exit 1", "onFailure": "block"}),
            json!({"command": "exit 2", "async": true}),
        ],
    ));
    sandbox.run(&["trace", "on"]).exits(0);
    call_tool(&sandbox, "ls");
    assert_eq!(column(&runs(&sandbox), "verdict"), ["block", "pass"]);
}

#[test]
fn a_repaired_hook_is_recorded_once_and_its_entry_stays() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", &["no-such-guard"]));
    sandbox.run(&["patch"]);
    let repaired = sandbox.claude.snapshot();
    sandbox
        .run(&["trace", "on"])
        .exits(0)
        .prints("records 1 hook");
    repaired.assert_unchanged();
    call_tool(&sandbox, "ls").remove(0).exits(0);
    sandbox
        .run_with_stdin(&["run", "-c", "true"], "{}")
        .exits(0);
    let runs = runs(&sandbox);
    assert_eq!(column(&runs, "hook"), column(&sandbox.listed(), "id"));
    assert_eq!(runs[0]["result"], "failed");
}

#[test]
fn hooks_that_run_at_once_leave_whole_records_within_the_bound() {
    let sandbox = tracing(&["true"], &[]);
    let handler = &user_handlers(&sandbox)[0];
    sandbox
        .home
        .write(".hookwright/trace/runs.1.jsonl", "the oldest records");
    // A few records short of the limit, and ending in half a record.
    let nearly_full = "\n".repeat((2 << 20) - 1500) + "{\"version\":1,\"ru";
    sandbox
        .home
        .write(".hookwright/trace/runs.jsonl", nearly_full);
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| sandbox.start_hook(handler, None, "ls").exits(0));
        }
    });
    let shown = super::shown(&sandbox);
    assert_eq!(
        column(shown["runs"].as_array().unwrap(), "exit"),
        vec![Value::from(0); 12]
    );
    let notices = shown["notices"].to_string();
    assert!(
        notices.contains("runs.1.jsonl has damaged records, which are left out: 1."),
        "{notices}"
    );
    assert!(sandbox.home.read(".hookwright/trace/runs.jsonl").len() < 100_000);
}

#[test]
fn a_state_folder_that_takes_no_record_changes_no_result() {
    let sandbox = tracing(&["echo why >&2; exit 2"], &["--payloads"]);
    let expected = results(call_tool(&sandbox, "ls"));
    let trace = sandbox.home.folder(".hookwright/trace");
    trace.remove("payloads");
    trace.write("payloads", "");
    trace.remove("runs.jsonl");
    trace.folder("runs.jsonl");
    assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    #[cfg(target_os = "linux")]
    {
        trace.remove("runs.jsonl");
        trace.symlink("runs.jsonl", "/dev/full");
        assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    }
    trace.write("on.json", "{\"ver");
    assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    sandbox
        .run(&["trace"])
        .exits(0)
        .prints("on.json is damaged");
}
