//! Claude Code started from a desktop icon, with less on its PATH than the terminal in which `patch` ran.

use crate::lab::{Claude, Model};
use crate::support::{Folder, Sandbox, find_tool, hooks, json, labels};

const GUARD: &str = "console.error('no'); process.exit(2)\n";

/// Runs `patch` with `folder` on PATH, as only the terminal has it.
fn patch_in_terminal(sandbox: &mut Sandbox, folder: &Folder, found: &[&str]) {
    sandbox.set_env(
        "PATH",
        format!("{}:{}", folder.as_str(), sandbox.bin.as_str()),
    );
    assert_eq!(labels(&sandbox.status()), found);
    sandbox.run(&["patch"]).exits(0);
    assert!(labels(&sandbox.status()).is_empty());
    sandbox.set_env("PATH", sandbox.bin.clone());
}

#[test]
fn node_under_a_version_manager_is_repaired_before_any_session() {
    let mut sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let nvm = sandbox.home.folder(".nvm/versions/node/v22.1.0/bin");
    nvm.symlink("node", find_tool("node").unwrap());
    let command = r#"node "${CLAUDE_PLUGIN_ROOT}/guard.js""#;
    let plugin = sandbox.claude_plugin("guard", &hooks("PreToolUse", &[command]));
    plugin.write("guard.js", GUARD);
    sandbox
        .claude
        .write("line.js", "console.log('drawn by node')\n");
    let line = r#"node "$HOME/.claude/line.js""#;
    sandbox.user_settings(&json!({"statusLine": {"type": "command", "command": line}}));

    patch_in_terminal(&mut sandbox, &nvm, &["warning dead-interpreter"; 2]);
    assert!(
        Claude(&sandbox)
            .turn(&Model::runs("echo hi"))
            .tool()
            .blocked
    );
    Claude(&sandbox)
        .terminal(&Model::says("hi"))
        .wait_for("drawn by node");
    nvm.remove("node");
    Claude(&sandbox)
        .terminal(&Model::says("hi"))
        .wait_for("hookwright: the status line could not start");
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        sandbox.claude.read_json("settings.json")["statusLine"]["command"],
        line
    );
}

#[test]
fn a_program_that_the_host_did_not_find_is_repaired_from_its_records() {
    for is_shared in [false, true] {
        let mut sandbox = Sandbox::new();
        sandbox.project.folder(".git");
        let tools = sandbox.home.folder("my tools");
        tools.script("policy-check", "#!/bin/sh\necho no >&2; exit 2\n");
        let settings = hooks("PreToolUse", &["policy-check --strict"]);
        if is_shared {
            sandbox.project_settings(&settings);
        } else {
            sandbox.user_settings(&settings);
        }
        assert!(
            !Claude(&sandbox)
                .turn(&Model::runs("echo hi"))
                .tool()
                .blocked
        );
        patch_in_terminal(&mut sandbox, &tools, &["error failing-hook"]);
        assert!(
            Claude(&sandbox)
                .turn(&Model::runs("echo hi"))
                .tool()
                .blocked
        );
    }
}
