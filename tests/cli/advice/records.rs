//! The advice of `report`, and that about failures which a host has recorded.

use super::healing::has_active_stop_guard;
use super::{Scenario, Stage};
use crate::demo_plugin::{UNQUOTED, release};
use crate::support::{Value, hooks, json, labels, leaked_call};

pub const SCENARIOS: &[Scenario] = &[
    a_failure_with_no_known_cause,
    a_hook_that_timed_out,
    a_failure_that_bears_out_a_warning,
    a_failure_that_a_rule_explains,
    a_dead_turn,
    a_host_without_records,
];

/// A session that is later than every file of the sandbox.
fn record(stage: &Stage, rows: impl IntoIterator<Item = Value>) {
    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(2);
    let line = |mut row: Value| {
        row["timestamp"] = later.to_string().into();
        row["cwd"] = stage.project.as_str().into();
        format!("{row}\n")
    };
    let transcript: String = rows.into_iter().map(line).collect();
    stage.claude.write("projects/p/session.jsonl", transcript);
}

fn failure(command: &str, stderr: &str) -> Value {
    json!({"type": "attachment", "attachment": {
        "type": "hook_non_blocking_error", "hookEvent": "Stop", "command": command, "exitCode": 1, "durationMs": 10,
        "stderr": format!("Failed with non-blocking status code: {stderr}"),
    }})
}

fn a_failure_with_no_known_cause(stage: &mut Stage) {
    let command = "cat notes.txt";
    release(stage, "1.0.0", &hooks("Stop", &[command]));
    record(stage, [failure(command, "something odd")]);
    let status = stage.run(&["status", "--verbose"]);
    stage
        .follow(&status, "hookwright fire {}")
        .prints("cat: notes.txt");
    let report = stage.follow(&status, "`hookwright report` shows which hooks failed");
    let report = report.prints("something odd");
    stage
        .follow(&report, "`hookwright status --verbose` says what to do")
        .prints("= help: ");
    stage.follow(&status, "`hookwright disable {}` switches it off");
    assert_eq!(stage.listed()[0]["state"], "disabled");
}

fn a_hook_that_timed_out(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["cat notes.txt"]));
    let timed_out = json!({"type": "attachment", "attachment": {
        "type": "hook_cancelled", "hookEvent": "Stop", "command": "cat notes.txt", "timedOut": true, "durationMs": 600_000,
    }});
    record(stage, [timed_out]);
    let status = stage.run(&["status", "user"]);
    stage
        .follow(&status, "`hookwright explain {rule}` says how")
        .prints("hangs (error)");
    let report = stage.run(&["report"]).prints("rule hangs");
    stage
        .follow_with(&report, "`hookwright explain RULE` explains a rule", |it| {
            it.replace("RULE", "hangs")
        })
        .prints("hangs (error)");
}

fn a_failure_that_bears_out_a_warning(stage: &mut Stage) {
    let command = "bash scripts/a.sh";
    stage.local_settings(&hooks("Stop", &[command]));
    stage.project.write("scripts/a.sh", "");
    record(
        stage,
        [failure(
            command,
            "bash: scripts/a.sh: No such file or directory",
        )],
    );
    let status = stage.run(&["status", "local"]);
    stage.follow(&status, "`hookwright patch --rule {rule}` repairs that");
    stage.assert_no_findings();
}

fn a_failure_that_a_rule_explains(stage: &mut Stage) {
    let plugin = release(stage, "1.0.0", &hooks("Stop", &[UNQUOTED]));
    record(
        stage,
        [failure(
            UNQUOTED,
            "bash: /home/Jo: No such file or directory",
        )],
    );
    let report = stage.run(&["report"]);
    stage.follow(&report, "`hookwright patch` repairs what it can");
    assert!(!plugin.read("hooks/hooks.json").contains(UNQUOTED));
}

fn a_dead_turn(stage: &mut Stage) {
    let text = json!([{"type": "text", "text": leaked_call()}]);
    let prompt = json!({"type": "user", "message": {"role": "user", "content": "do it"}});
    let leak = json!({"type": "assistant", "message": {"id": "a", "content": text, "stop_reason": "end_turn"}});
    record(stage, [prompt.clone(), leak, prompt]);
    let report = stage.run(&["report"]);
    stage.follow(
        &report,
        "`hookwright install --guard on` switches the guard on",
    );
    assert!(has_active_stop_guard(stage));
}

fn a_host_without_records(stage: &mut Stage) {
    stage.codex_hooks(&hooks("Stop", &["true"]));
    let start = json!({"type": "session_meta", "payload": {}, "timestamp": "2024-03-01T12:00:00Z"});
    stage.codex.write(
        "sessions/2024/03/01/rollout-2024-03-01T12-00-00-a.jsonl",
        format!("{start}\n"),
    );
    let report = stage.run(&["report"]);
    stage
        .follow(&report, "`hookwright status` checks them")
        .prints("Codex: 1 hook");
    assert_eq!(labels(&stage.status()), ["error unapproved"]);
}
