//! What hookwright writes for Claude Code also works on the real Copilot CLI, which reads the same files.

use super::*;
use crate::lab::{Claude, Copilot, Model, Reply, Session, installed};
use crate::support::{Folder, PRODUCT, Sandbox, feed, find_tool, handlers, hooks, json};

/// A machine with `python` and no `python3`.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bin.symlink("python", find_tool("python3").unwrap());
    sandbox
}

fn add_guard(folder: &Folder) {
    folder.write("guard.py", GUARD);
    folder.write("reasons.py", REASONS);
}

fn two_calls() -> Model {
    Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
        Reply::text("done"),
    ])
}

#[track_caller]
fn assert_guarded(sandbox: &Sandbox, session: &Session) {
    let blocked: Vec<_> = session.tools().iter().map(|call| call.blocked).collect();
    assert_eq!(blocked, [true, false], "{session:?}");
    assert!(
        !sandbox.project.join("forbidden").exists() && sandbox.project.join("allowed").exists()
    );
    sandbox.project.remove("allowed");
}

#[test]
fn a_repaired_guard_in_a_project_guards_on_both_hosts() {
    for has_cursor in [false, true] {
        let mut sandbox = machine();
        if has_cursor {
            sandbox.home.folder(".cursor");
        }
        add_guard(&sandbox.project);
        let file = sandbox.local_settings(&hooks(
            "PreToolUse",
            &[r#"python3 "$CLAUDE_PROJECT_DIR/guard.py""#],
        ));
        sandbox.run(&["patch"]).exits(0);
        assert_guarded(&sandbox, &Claude(&sandbox).turn(&two_calls()));
        assert_guarded(&sandbox, &Copilot(&sandbox).turn(&two_calls()));

        sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.project.clone());
        let line =
            &sandbox.root.read_json(file)["hooks"]["PreToolUse"][0]["hooks"][0]["powershell"];
        let mut pwsh = sandbox.command(installed("windows/bin/pwsh-linux"));
        feed(
            pwsh.args(["-nop", "-c", line.as_str().unwrap()]),
            "\"forbidden\"",
        )
        .exits(1)
        .complains("not that");
    }
}

#[test]
fn a_vendored_guard_guards_on_both_hosts() {
    let sandbox = machine();
    let (plugin, release) = (
        sandbox.home.folder("my plug"),
        sandbox.root.folder("release"),
    );
    plugin.write_json(
        ".claude-plugin/plugin.json",
        &json!({"name": "guard", "version": "1.0.0"}),
    );
    plugin.write_json(
        "hooks/hooks.json",
        &hooks(
            "PreToolUse",
            &[r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#],
        ),
    );
    add_guard(&plugin);
    release.write(
        "hookwright-run-linux-x64",
        format!("#!/bin/sh\nexec '{PRODUCT}' \"$@\"\n"),
    );
    sandbox
        .run(&["vendor", plugin.as_str(), "--from", release.as_str()])
        .prints("pointed");
    let flags = ["--plugin-dir", plugin.as_str()];
    assert_guarded(&sandbox, &Copilot(&sandbox).turn_with(&two_calls(), &flags));
    assert_guarded(
        &sandbox,
        &Claude(&sandbox).turn_with(&two_calls(), &["hi", flags[0], flags[1]]),
    );
    Claude(&sandbox)
        .run(&["plugin", "validate", plugin.as_str()])
        .exits(0);
}

#[test]
fn a_launcher_that_loses_its_args_refuses_the_call_and_says_why() {
    for gate in ["PreToolUse", "PermissionRequest"] {
        let sandbox = machine();
        let args = entry(HostName::Claude, Dialect::Sh, "exit 2").to_args();
        for event in ["SessionStart", gate] {
            sandbox.local_settings(&handlers(
                event,
                [json!({"command": PRODUCT, "args": args})],
            ));
        }
        let session = Copilot(&sandbox).turn(&Model::runs("touch x"));
        assert!(
            session.tool().blocked && !sandbox.project.join("x").exists(),
            "{session:?}"
        );
        session
            .output
            .prints("without arguments")
            .complains("without arguments");
    }
}

#[test]
fn the_user_sees_that_a_hook_could_not_start() {
    let sandbox = machine();
    sandbox.local_settings(&hooks(
        "PreToolUse",
        &[&format!("'{PRODUCT}' run --host claude -- ./gone")],
    ));
    let session = Copilot(&sandbox).turn(&Model::runs("touch x"));
    assert!(sandbox.project.join("x").exists(), "{session:?}");
    session.output.prints("./gone does not exist");
}
