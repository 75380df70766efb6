//! Each driver starts its host, and tells a call that a hook blocked from one that ran.

use crate::lab::{Claude, Codex, Copilot, Gemini, Model, Reply, Session, Wine};
use crate::support::{Sandbox, feed, hooks};

const GUARD: &str = "#!/bin/sh\ncase $(cat) in *forbidden*) echo 'not that' >&2; exit 2 ;; esac\n";

fn two_calls() -> Model {
    Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
        Reply::text("all over"),
    ])
}

#[track_caller]
fn assert_guarded(sandbox: &Sandbox, session: &Session) {
    let blocked: Vec<_> = session.tools().iter().map(|call| call.blocked).collect();
    assert_eq!(blocked, [true, false], "{session:?}");
    assert!(session.model_saw("not that"), "{session:?}");
    assert!(
        !sandbox.project.join("forbidden").exists() && sandbox.project.join("allowed").exists(),
        "{session:?}"
    );
}

fn install_claude_guard(sandbox: &Sandbox) {
    let hooks = hooks("PreToolUse", &[r#""${CLAUDE_PLUGIN_ROOT}/guard.sh""#]);
    sandbox
        .claude_plugin("guard", &hooks)
        .script("guard.sh", "#!/bin/sh\nexit 1\n");
    sandbox
        .claude_plugin_version("guard", "1.1.0", &hooks)
        .script("guard.sh", GUARD);
}

#[test]
fn claude_runs_the_newest_plugin_from_its_cache() {
    let sandbox = Sandbox::new();
    install_claude_guard(&sandbox);
    let session = Claude(&sandbox).turn(&two_calls());
    assert_guarded(&sandbox, &session);
    assert_eq!(session.codes("PreToolUse"), [0, 2]);
    assert_eq!(session.hooks[0].stderr, "not that\n");
}

#[test]
fn copilot_runs_a_projects_claude_settings() {
    let sandbox = Sandbox::new();
    let denies = r#"echo '{"permissionDecision": "deny", "permissionDecisionReason": "not that"}'"#;
    sandbox.project_settings(&hooks(
        "PreToolUse",
        &[&format!("case $(cat) in *forbidden*) {denies} ;; esac")],
    ));
    assert_guarded(&sandbox, &Copilot(&sandbox).turn(&two_calls()));
}

#[test]
fn copilot_runs_a_plugin_with_either_model_and_as_a_server() {
    let sandbox = Sandbox::new();
    let copilot = Copilot(&sandbox);
    let plugin = copilot.install_plugin("guard", &hooks("PreToolUse", &["./guard.sh"]));
    let denies = r#"echo '{"permissionDecisionReason": "not that"}'"#;
    plugin.script("guard.sh", GUARD.replace("echo 'not that' >&2", denies));
    let patch = |name| format!("*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n");
    let model = Model::new([
        Reply::shell("touch forbidden"),
        Reply::tool("apply_patch", patch("allowed").into()),
    ]);
    assert_guarded(&sandbox, &copilot.turn_with_patches(&model));

    sandbox.project.remove("allowed");
    sandbox.project_settings(&hooks("Stop", &["exit 7"]));
    let session = copilot.server(&two_calls()).turn("hi");
    assert_guarded(&sandbox, &session);
    assert_eq!(session.hook("agentStop").code, Some(7), "{session:?}");
}

#[test]
fn claude_in_a_terminal() {
    let sandbox = Sandbox::new();
    install_claude_guard(&sandbox);
    let terminal = Claude(&sandbox).terminal(&two_calls());
    terminal.enter("go ahead");
    terminal.wait_for("all over");
    assert_guarded(&sandbox, &terminal.session());
    terminal.enter("/exit");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn codex_lists_and_runs_a_plugin() {
    let sandbox = Sandbox::new();
    let codex = Codex(&sandbox);
    let plugin = codex.install_plugin(
        "guard",
        &hooks("PreToolUse", &[r#""${PLUGIN_ROOT}/guard.sh""#]),
    );
    plugin.script("guard.sh", GUARD);
    assert_eq!(codex.list()["hooks"][0]["trustStatus"], "untrusted");

    sandbox
        .codex
        .write_json("hooks.json", &hooks("Stop", &["exit 7"]));
    let session = codex.turn(&two_calls());
    assert_guarded(&sandbox, &session);
    assert_eq!(session.hook("Stop").code, Some(7), "{session:?}");

    let session = codex.exec(&two_calls());
    assert_guarded(&sandbox, &session);
    assert_eq!(session.hooks[0].record["status"], "blocked");
}

#[test]
fn gemini_runs_an_extension() {
    let sandbox = Sandbox::new();
    let gemini = Gemini(&sandbox);
    let extension = gemini.install_extension(
        "guard",
        &hooks("BeforeTool", &[r#""${extensionPath}/guard.sh""#]),
    );
    extension.script("guard.sh", GUARD);
    let session = gemini.turn(&two_calls());
    assert_guarded(&sandbox, &session);
    assert_eq!(session.codes("BeforeTool"), [0, 2]);
    assert_eq!(session.hooks[0].stderr, "not that\n");
}

#[test]
fn wine_runs_the_runtimes_and_both_hosts() {
    let mut wine = Wine::new();
    wine.add_store_alias("python3");
    let sandbox = &wine.sandbox;
    feed(&mut wine.command("python3"), "")
        .exits(49)
        .complains("Microsoft Store");
    let python = [
        "-c",
        "import os, sys; print(sys.platform, input(), os.path.expanduser('~')); sys.exit(3)",
    ];
    feed(wine.command("python").args(python), "hello")
        .exits(3)
        .prints(r"win32 hello C:\users\Jo Doe");
    let script = sandbox.project.script(
        "tools",
        "#!/usr/bin/env bash\ncat \"$(dirname \"$0\")/note\"\n",
    );
    sandbox.project.write("note", "found");
    let line = sandbox.spell(script).replace('\\', "/");
    feed(
        wine.command(r"C:\Program Files\Git\bin\bash.exe")
            .args(["-c", &line]),
        "",
    )
    .exits(0)
    .prints("found");

    install_claude_guard(sandbox);
    assert_guarded(sandbox, &wine.claude(&two_calls()));

    sandbox.project.remove("allowed");
    sandbox.bin.write(
        "guard.js",
        "if (/forbidden/.test(require('fs').readFileSync(0))) { console.error('not that'); process.exit(2) }",
    );
    sandbox.codex.write_json(
        "hooks.json",
        &hooks("PreToolUse", &["node C:/bin/guard.js"]),
    );
    let model = Model::new([
        Reply::shell("New-Item forbidden"),
        Reply::shell("New-Item allowed"),
    ]);
    assert_guarded(sandbox, &wine.codex(&model));
}
