//! `--timeout`, `--on-failure block` and `--block-as-json`.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn a_time_out_ends_the_whole_tree() {
    for mode in ["--host=claude", "--supervise"] {
        let sandbox = Sandbox::new();
        survivor::install(&sandbox);
        // `setsid` leaves the process group, where the system has it.
        let text = "trap '' TERM; echo partial; survivor & /usr/bin/setsid survivor 2>/dev/null & survivor";
        let output = survivor::run_and_assert_none_left(
            &sandbox,
            &["run", mode, "--timeout", "1", "sh", "-c", text],
        );
        assert_notice(output, "was stopped after 1 s");
        assert_eq!(records(&sandbox)[0]["kind"], "timed-out");
    }
}

#[test]
fn a_background_child_neither_holds_the_launcher_nor_is_killed() {
    let sandbox = Sandbox::new();
    sandbox.project.write("hold", "");
    let text = "(n=0; while [ -e hold ] && [ $n -lt 60 ]; do sleep 1; n=$((n+1)); done; touch lived) & echo done";
    assert_eq!(
        run_text(&sandbox, "--timeout 600", text).exits(0).stdout,
        "done\n"
    );
    assert!(!sandbox.project.join("lived").exists());
    sandbox.project.remove("hold");
    wait_for(&sandbox, "lived");
}

#[test]
#[cfg(unix)] // Signals.
fn a_signal_reaches_a_hook_that_has_a_time_limit() {
    let sandbox = Sandbox::new();
    let text = "trap 'echo tidied; exit 7' TERM; sleep 60 & touch ready; wait";
    let mut command = sandbox.hookwright(&["run", "--timeout", "600", "sh", "-c", text]);
    let child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_for(&sandbox, "ready");
    feed(
        sandbox
            .command("/bin/sh")
            .args(["-c", &format!("kill {}", child.id())]),
        "",
    )
    .exits(0);
    Output::from(child.wait_with_output().unwrap())
        .exits(7)
        .prints("tidied");
}

#[test]
fn on_failure_block_fails_closed_with_a_reason_but_lets_a_turn_end() {
    let sandbox = Sandbox::new();
    run_text(&sandbox, "--on-failure block", "./gone")
        .exits(2)
        .complains("./gone does not exist");
    run_text(&sandbox, "--on-failure block --timeout 0.1", "sleep 60")
        .exits(2)
        .complains("was stopped");
    run_text(&sandbox, "--on-failure block --supervise", "exit 1")
        .exits(2)
        .complains("crashed");
    run_text(&sandbox, "--on-failure block --block-as-json", "./gone")
        .exits(0)
        .prints("\"deny\"");
    run_text(&sandbox, "--on-failure block", "exit 1").exits(1);
    sandbox
        .run_with_stdin(
            &["run", "--on-failure", "block", "./gone"],
            payload("Stop", "one"),
        )
        .exits(0);
}

#[test]
fn exit_2_becomes_the_hosts_own_block() {
    let sandbox = Sandbox::new();
    let block = |host, event, text| {
        sandbox.run_with_stdin(
            &["run", "--host", host, "--block-as-json", "sh", "-c", text],
            payload(event, "one"),
        )
    };
    let refuses = "echo ignored; echo 'not \"that\"' >&2; exit 2";
    let reason = "not \"that\"";
    let deny = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason});
    assert_eq!(
        block("codex", "PreToolUse", refuses).exits(0).json(),
        json!({"hookSpecificOutput": deny})
    );
    assert_eq!(
        block("claude", "Stop", refuses).json(),
        json!({"decision": "block", "reason": reason})
    );
    assert_eq!(
        block("gemini", "BeforeTool", refuses).json(),
        json!({"decision": "deny", "reason": reason})
    );
    assert_eq!(
        block("claude", "PermissionRequest", refuses).json()["hookSpecificOutput"]["decision"]["behavior"],
        "deny"
    );
    assert_eq!(
        block("codex", "Stop", "exit 2").json()["reason"],
        "Blocked by a hook."
    );
    block("claude", "SessionStart", refuses)
        .exits(2)
        .complains(reason);
    block("claude", "Stop", "echo out; exit 1")
        .exits(1)
        .prints("out");
}

#[test]
fn a_time_limit_leaves_stdin_open_after_a_whole_value() {
    let sandbox = Sandbox::new();
    let text = "read -r first; touch ready; cat";
    let mut command = sandbox.hookwright(&["run", "--timeout", "600", "sh", "-c", text]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"{}\n").unwrap();
    wait_for(&sandbox, "ready");
    std::thread::sleep(std::time::Duration::from_millis(300));
    stdin.write_all(b"[2]").unwrap();
    drop(stdin);
    assert_eq!(child.wait_with_output().unwrap().stdout, b"[2]");
}

#[test]
fn a_permission_request_is_refused_in_json_because_exit_2_is_ignored_there() {
    let sandbox = Sandbox::new();
    for hook in [
        &["./gone"][..],
        &["--timeout", "0.1", "sleep", "60"],
        &["--supervise", "sh", "-c", "exit 1"],
    ] {
        let args = [&["run", "--host", "claude", "--on-failure", "block"], hook].concat();
        let answer = sandbox
            .run_with_stdin(&args, payload("PermissionRequest", "one"))
            .exits(0)
            .json();
        assert_eq!(
            answer["hookSpecificOutput"]["decision"]["behavior"], "deny",
            "{hook:?}"
        );
    }
}

#[test]
fn killing_the_launcher_outright_ends_the_hook() {
    for mode in ["--timeout=600", "--supervise", "--block-as-json"] {
        let sandbox = Sandbox::new();
        survivor::install(&sandbox);
        // The hook gets its payload only after the launcher has arranged for it to end with the launcher.
        let text = "read -r payload; survivor & touch ready; wait";
        let mut command = survivor::hookwright(&sandbox, &["run", mode, "sh", "-c", text]);
        let mut launcher = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        launcher.stdin.take().unwrap().write_all(b"{}\n").unwrap();
        wait_for(&sandbox, "ready");
        launcher.kill().unwrap();
        assert_eq!(
            Output::from(launcher.wait_with_output().unwrap()).stdout,
            "",
            "{mode}"
        );
        survivor::assert_none_left(&sandbox);
    }
}

#[test]
#[cfg(unix)] // ulimit.
fn a_hook_gives_its_verdict_when_the_launcher_has_no_pipes_to_watch_it_with() {
    let sandbox = Sandbox::new();
    let limited = r#"ulimit -n 6; exec "$0" run --timeout 600 -- sh -c 'exit 2'"#;
    feed(
        sandbox
            .command("/bin/sh")
            .args(["-c", limited, crate::support::PRODUCT]),
        "{}",
    )
    .exits(2);
}
