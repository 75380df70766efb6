//! `--supervise`: an optional guard never locks its user out, and never fails unseen.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn a_valid_answer_is_forwarded_byte_for_byte_with_its_stderr() {
    let sandbox = Sandbox::new();
    for answer in [
        "{ \"hookSpecificOutput\" : {\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"deny\"} }\r\n",
        "{\"decision\":\"block\",\"reason\":\"한글\"}",
        "{\"systemMessage\":\"careful\"}\n",
    ] {
        sandbox.project.write("answer", answer);
        let output = run_text(&sandbox, "--supervise", "cat answer; echo note >&2").exits(0);
        assert_eq!((&*output.stdout, &*output.stderr), (answer, "note\n"));
    }
}

#[test]
fn silence_becomes_the_neutral_answer() {
    let sandbox = Sandbox::new();
    assert_eq!(
        run_text(&sandbox, "--supervise", "echo").exits(0).stdout,
        NEUTRAL
    );
    assert_eq!(
        sandbox
            .run_with_stdin(
                &["run", "--supervise", "sleep", "0"],
                payload("Stop", "one")
            )
            .exits(0)
            .stdout,
        ""
    );
    assert!(records(&sandbox).is_empty());
}

#[test]
fn every_failure_is_neutral_recorded_and_mentioned_once() {
    for (guard, kind, why) in [
        ("echo secret >&2; exit 1", "crashed", "exit code 1"),
        #[cfg(unix)] // Signals.
        ("kill -9 $$", "crashed", "signal 9"),
        ("if then", "crashed", "code 2"),
        ("exit 2", "crashed", "belongs under plain `hookwright run`"),
        (
            "echo '{\"decision\":\"block\"}'; exit 1",
            "crashed",
            "exit code 1",
        ),
        (
            "echo secret; echo '{\"decision\":\"block\"}'",
            "invalid-output",
            "one JSON answer",
        ),
        ("echo '{\"other\":1}'", "invalid-output", "one JSON answer"),
        ("echo '[]'", "invalid-output", "one JSON answer"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .project
            .script("guard", format!("#!/bin/sh\necho >> runs\n{guard}\n"));
        assert_notice(run(&sandbox, &["--supervise", "./guard"]), why);
        assert_eq!(
            sandbox.project.read("runs"),
            "\n",
            "a guard that started is not run again"
        );
        let again = run(&sandbox, &["--supervise", "./guard"]).exits(0);
        assert_eq!((&*again.stdout, &*again.stderr), (NEUTRAL, ""));
        let [record] = &records(&sandbox)[..] else {
            panic!("one record")
        };
        assert_eq!(
            (&record["kind"], &record["count"]),
            (&json!(kind), &json!(2))
        );
        assert!(!record.to_string().contains("secret"));
    }
}

#[test]
#[cfg(unix)] // CRLF breaks bash only on Unix.
fn a_guard_with_windows_line_ends_does_not_block() {
    let sandbox = Sandbox::new();
    sandbox
        .project
        .write("guard.sh", "if true; then\r\n:\r\nfi\r\n");
    assert_notice(
        run(&sandbox, &["--supervise", "sh", "guard.sh"]),
        "counts as a crash",
    );
}

#[test]
fn the_payload_is_closed_once_it_is_whole() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.hookwright(&[
        "run",
        "--supervise",
        "--timeout=60",
        "sh",
        "-c",
        "cat > got",
    ]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut left_open = child.stdin.take().unwrap();
    left_open
        .write_all("\u{feff}{\"a\":\"}\"}\n".as_bytes())
        .unwrap();
    assert_eq!(
        Output::from(child.wait_with_output().unwrap())
            .exits(0)
            .stdout,
        ""
    );
    assert_eq!(sandbox.project.read("got"), "{\"a\":\"}\"}\n");
}

#[test]
fn a_missing_or_slow_guard_is_recorded() {
    for (options, guard, kind) in [
        ("", "./gone", "could-not-start"),
        ("--timeout 0.1", "sleep 60", "timed-out"),
    ] {
        let sandbox = Sandbox::new();
        notice(run_text(&sandbox, &format!("--supervise {options}"), guard));
        assert_eq!(records(&sandbox)[0]["kind"], kind);
    }
}

#[test]
fn a_guard_may_take_longer_than_a_probe() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", "0.01");
    run_text(
        &sandbox,
        "--supervise",
        r#"sleep 0.2; echo '{"decision":"block"}'"#,
    )
    .prints("block");
}

#[test]
fn a_vendored_guard_needs_no_root_variable_temp_folder_or_other_program() {
    let mut sandbox = Sandbox::new();
    let plugin = sandbox.home.folder("my plug");
    plugin.write(".claude-plugin/plugin.json", "{}");
    plugin.write("guard", "#!/bin/sh\necho '{\"decision\":\"block\"}'\n");
    let launcher = plugin.copy_product("libexec/hookwright");
    // Windows has a `timeout` that is nothing like GNU's.
    let only_timeout = sandbox.root.folder("windows");
    only_timeout.program("timeout", "#!/bin/sh\nexit 1\n");
    sandbox.set_env("PATH", only_timeout);
    sandbox.set_env("TMPDIR", "/does/not/exist");
    for guard in ["${CLAUDE_PLUGIN_ROOT}/guard", "./guard"] {
        let output = feed(
            sandbox
                .command(&launcher)
                .args(["run", "--supervise", "--", guard]),
            "{}",
        );
        assert_eq!(output.json(), json!({"decision": "block"}));
    }
}
