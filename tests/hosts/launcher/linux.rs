//! Real runtimes and real hosts on Linux.

use hookwright_protocol::Os;

use super::*;
use crate::lab::{Claude, Codex, Gemini, Model, Reply, Session, installed};
use crate::support::{Folder, PRODUCT, Sandbox, find_tool, handlers, hooks, json};

/// A machine whose `python3` is dead and whose `python` works.
fn with_dead_python3() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    sandbox.bin.symlink("python", find_tool("python3").unwrap());
    sandbox
}

fn add_guard(plugin: &Folder) {
    plugin.write("guard.py", GUARD);
    plugin.write("reasons.py", REASONS);
}

fn two_calls() -> Model {
    Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
        Reply::text("done"),
    ])
}

#[track_caller]
fn assert_guarded(session: &Session) {
    assert_eq!(
        session
            .tools()
            .iter()
            .map(|call| call.blocked)
            .collect::<Vec<_>>(),
        [true, false],
        "{session:?}"
    );
    assert!(session.model_saw("not that"), "{session:?}");
}

#[test]
fn claude_obeys_a_guard_and_passes_over_dead_hooks_with_one_notice() {
    let sandbox = with_dead_python3();
    let mut guard = entry(
        HostName::Claude,
        Dialect::Sh,
        r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#,
    );
    guard.options.block_as_json = true;
    let mut crashing = entry(HostName::Claude, Dialect::Sh, "python3 -c 'import nothing'");
    crashing.options.supervise = true;
    let missing = entry(HostName::Claude, Dialect::Sh, "python3 missing.py");
    let entries = [guard, crashing, missing]
        .map(|entry| json!({"type": "command", "command": PRODUCT, "args": entry.to_args()}));
    add_guard(&sandbox.claude_plugin("guard", &handlers("PreToolUse", entries)));
    let session = Claude(&sandbox).turn(&two_calls());
    assert_guarded(&session);
    assert_eq!(session.codes("PreToolUse"), [0; 6]);
    assert_eq!(
        session
            .hooks
            .iter()
            .filter(|hook| hook.stdout.contains("systemMessage"))
            .count(),
        1
    );
    assert!(
        session
            .hooks
            .iter()
            .all(|hook| hook.stderr.is_empty() && hook.record["outcome"] == "success")
    );
}

#[test]
fn codex_obeys_the_json_block() {
    let sandbox = with_dead_python3();
    let mut guard = entry(
        HostName::Codex,
        Dialect::Bash,
        "python3 '${PLUGIN_ROOT}/guard.py'",
    );
    guard.options.block_as_json = true;
    let lines = [
        guard,
        entry(HostName::Codex, Dialect::Bash, "python3 missing.py"),
    ]
    .map(|entry| entry.to_shell_line(PRODUCT, Os::Linux));
    add_guard(
        &Codex(&sandbox).install_plugin("guard", &hooks("PreToolUse", &[&lines[0], &lines[1]])),
    );
    let session = Codex(&sandbox).turn(&two_calls());
    assert_guarded(&session);
    assert!(
        session
            .hooks
            .iter()
            .all(|hook| hook.record["status"] != "failed"),
        "{session:?}"
    );
}

#[test]
fn gemini_finds_the_extension_and_is_not_blocked_by_a_missing_launcher() {
    let sandbox = with_dead_python3();
    let mut guard = entry(
        HostName::Gemini,
        Dialect::Bash,
        r#"python3 "${extensionPath}${/}guard.py""#,
    );
    guard.options.block_as_json = true;
    let lines =
        [PRODUCT, "/gone/hookwright"].map(|launcher| guard.to_shell_line(launcher, Os::Linux));
    add_guard(
        &Gemini(&sandbox).install_extension("guard", &hooks("BeforeTool", &[&lines[0], &lines[1]])),
    );
    assert_guarded(&Gemini(&sandbox).turn(&two_calls()));
}

#[test]
fn python3_is_supplied_under_dash_bash_and_powershell() {
    let sandbox = with_dead_python3();
    sandbox
        .bin
        .symlink("pwsh", installed("windows/bin/pwsh-linux"));
    for dialect in ["sh", "bash", "pwsh"] {
        let text = "python3 -c 'print(6 * 7); exit(2)';";
        let output = sandbox.run(&[
            "run",
            "--supply",
            "python3",
            "--dialect",
            dialect,
            "-c",
            text,
        ]);
        assert_eq!(output.exits(2).stdout, "42\n");
    }
}

#[test]
fn a_supervised_guard_imports_its_neighbour_and_reads_utf8() {
    let mut sandbox = with_dead_python3();
    sandbox.set_env("PYTHONIOENCODING", "cp932:surrogateescape");
    sandbox.home.write("reasons.py", REASONS);
    let guard = "#!/usr/bin/env python3\r\nimport json, sys, reasons\r\n\
        print(json.dumps({'decision': 'block', 'reason': reasons.REASON + json.load(sys.stdin)['a']}))\r\n";
    let guard = sandbox.home.write("guard", guard);
    let output = sandbox.run_with_stdin(
        &[
            "run",
            "--supervise",
            "--timeout=60",
            guard.to_str().unwrap(),
        ],
        "\u{feff}{\"a\":\"한\\\"\"}",
    );
    assert_eq!(output.json()["reason"], "not that한\"");
}

#[test]
fn a_powershell_script_keeps_exit_2_however_it_is_started() {
    let sandbox = Sandbox::new();
    sandbox
        .bin
        .symlink("pwsh", installed("windows/bin/pwsh-linux"));
    sandbox.project.write("guard.ps1", "exit 2");
    for text in [
        "./guard.ps1",
        "powershell -NoProfile -Command '& ./guard.ps1'",
        "powershell -nop 'exit 2'",
    ] {
        sandbox
            .run(&["run", "--dialect", "sh", "-c", text])
            .exits(2);
    }
}
