//! Each driver starts its host, and tells a call that a hook blocked from one that ran.

use crate::lab::{Claude, Codex, Gemini, Model, Reply, Session};
use crate::support::{Sandbox, hooks};

const GUARD: &str = "#!/bin/sh\ncase $(cat) in *forbidden*) echo 'not that' >&2; exit 2 ;; esac\n";

fn two_calls() -> Model {
    Model::new([Reply::shell("touch forbidden"), Reply::shell("touch allowed"), Reply::text("all over")])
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
    sandbox.claude_plugin("guard", &hooks).script("guard.sh", "#!/bin/sh\nexit 1\n");
    sandbox.claude_plugin_version("guard", "1.1.0", &hooks).script("guard.sh", GUARD);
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
    let plugin = codex.install_plugin("guard", &hooks("PreToolUse", &[r#""${PLUGIN_ROOT}/guard.sh""#]));
    plugin.script("guard.sh", GUARD);
    assert_eq!(codex.list()["hooks"][0]["trustStatus"], "untrusted");

    sandbox.codex.write_json("hooks.json", &hooks("Stop", &["exit 7"]));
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
    let extension =
        gemini.install_extension("guard", &hooks("BeforeTool", &[r#""${extensionPath}/guard.sh""#]));
    extension.script("guard.sh", GUARD);
    let session = gemini.turn(&two_calls());
    assert_guarded(&sandbox, &session);
    assert_eq!(session.codes("BeforeTool"), [0, 2]);
    assert_eq!(session.hooks[0].stderr, "not that\n");
}
