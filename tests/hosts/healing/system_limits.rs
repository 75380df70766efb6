//! A system that will not start the launcher, and a run as root in a user's home. These tests need root.

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{Output, PRODUCT, Sandbox, feed, find_tool, hooks, labels};

const GUARD: &str = "#!/bin/bash\ngrep -q force && exit 2\necho '{}' | jq . >/dev/null\n";
const COMMAND: &str = r#"bash "$HOME/g.sh""#;

/// A guard that blocks and wants the launcher for jq, and a script that needs no launcher to be repaired.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.home.write("g.sh", GUARD);
    sandbox.home.write("crlf.sh", "true\r\n");
    sandbox.user_settings(&hooks("PreToolUse", &[COMMAND, r#"bash "$HOME/crlf.sh""#]));
    sandbox
}

fn tool(name: &str) -> std::path::PathBuf {
    find_tool(name).unwrap_or_else(|| panic!("this test needs {name}: run `cargo xtask lab`"))
}

fn on_noexec_home(sandbox: &Sandbox, args: &[&str]) -> Output {
    sandbox.link_tools(&["mount"]);
    let script =
        r#"mount --bind "$HOME" "$HOME" && mount -o remount,bind,noexec "$HOME" && exec "$0" "$@""#;
    feed(
        sandbox
            .command(tool("unshare"))
            .args(["-m", "/bin/sh", "-c", script, PRODUCT])
            .args(args),
        "",
    )
}

/// Every start of the launcher fails with this error.
fn failing_to_start(sandbox: &Sandbox, error: &str, args: &[&str]) -> Output {
    let mut command = sandbox.command(tool("strace"));
    command
        .args(["-f", "-o", "/dev/null", "-P"])
        .arg(sandbox.home.join(".hookwright/bin/hookwright"));
    feed(
        command
            .args(["-e", &format!("inject=execve:error={error}"), PRODUCT])
            .args(args),
        "",
    )
}

#[test]
fn a_script_on_a_noexec_home_gets_its_interpreter() {
    let sandbox = Sandbox::new();
    sandbox.home.script("g.sh", "#!/bin/bash\nexit 2\n");
    sandbox.user_settings(&hooks("PreToolUse", &["~/g.sh"]));
    let verdict = || {
        on_noexec_home(
            &sandbox,
            &["fire", "PreToolUse", "--yes", "--format", "json"],
        )
        .json()["verdict"]
            .clone()
    };
    assert_ne!(verdict(), "block");
    on_noexec_home(&sandbox, &["status", "--verbose"])
        .exits(1)
        .prints("noexec");
    on_noexec_home(&sandbox, &["patch"]).exits(0);
    assert_eq!(verdict(), "block");
}

#[test]
fn no_entry_names_a_launcher_that_cannot_start_and_the_other_repairs_are_made() {
    let forbidding: [fn(&Sandbox, &[&str]) -> Output; 2] = [on_noexec_home, |sandbox, args| {
        failing_to_start(sandbox, "EACCES", args)
    }];
    for run in forbidding {
        let sandbox = machine();
        let (settings, id) = (
            sandbox.claude.read("settings.json"),
            sandbox.listed()[0]["id"].clone(),
        );
        run(&sandbox, &["patch", "--verbose"])
            .exits(1)
            .prints("launcher cannot start from")
            .prints("1 with no fault found, 0 off, 1 broken");
        assert_eq!(sandbox.home.read("crlf.sh"), "true\n");
        run(&sandbox, &["heal"]).exits(0);
        run(&sandbox, &["disable", id.as_str().unwrap()])
            .exits(3)
            .complains("launcher cannot start from");
        run(&sandbox, &["install"])
            .exits(3)
            .complains("launcher cannot start from");
        assert!(
            sandbox.claude.read("settings.json") == settings
                && !sandbox.claude.join("skills").exists()
        );

        // An entry from a time when it could start.
        sandbox.run(&["patch"]).exits(0);
        let status = run(&sandbox, &["status", "--format", "json"])
            .exits(1)
            .json();
        assert_eq!(labels(&status), ["error stale-launcher"]);
        run(&sandbox, &["heal"]).exits(0);
        assert_eq!(sandbox.claude.read("settings.json"), settings);
    }
}

#[test]
fn with_the_state_folder_elsewhere_a_noexec_home_is_repaired_and_healed() {
    let mut sandbox = machine();
    sandbox.set_env("HOOKWRIGHT_HOME", sandbox.root.join("state"));
    on_noexec_home(&sandbox, &["install"]).exits(0);
    let registered = sandbox.claude.read("skills/hookwright/hooks/hooks.json");
    assert!(registered.contains("--announce") && !registered.contains(sandbox.home.as_str()));
}

#[test]
fn a_start_that_fails_for_lack_of_resources_changes_nothing() {
    for error in ["ENOMEM", "EAGAIN"] {
        let sandbox = machine();
        let original = sandbox.claude.snapshot();
        failing_to_start(&sandbox, error, &["patch"])
            .exits(3)
            .complains("nothing was changed");
        original.assert_unchanged();
        sandbox.run(&["patch"]).exits(0);
        let repaired = sandbox.home.snapshot();
        failing_to_start(&sandbox, error, &["patch"]).exits(0);
        repaired.assert_unchanged();
    }
}

#[test]
fn root_leaves_nothing_of_its_own_in_a_users_home() {
    const USER: u32 = 54_321;
    let mut sandbox = machine();
    sandbox.set_env("SHELL", "/bin/bash");
    sandbox.codex.folder("");
    sandbox.home.write("crlf.sh", "true\r\n".repeat(5_000));
    let program = sandbox
        .root
        .script("hookwright", std::fs::read(PRODUCT).unwrap());
    feed(
        Command::new("chown")
            .args(["-R", &format!("{USER}:{USER}")])
            .arg(&sandbox.root),
        "",
    )
    .exits(0);
    let payload = r#"{"session_id": "s", "hook_event_name": "Stop", "last_assistant_message": ""}"#;
    for args in [
        &["run", "--host", "claude", "--needs", "absent", "-c", "true"][..],
        &["run", "--host", "claude", "--supply", "jq", "-c", "true"],
        &["which"],
        &["install", "--path"],
        &["heal", "--announce", "--from", "claude"],
        &["heal", "--nonsense"],
        &["guard", "stop", "--host", "claude"],
    ] {
        sandbox.run_with_stdin(args, payload);
        let roots = feed(
            sandbox
                .command("find")
                .arg(&sandbox.home)
                .args(["-uid", "0"]),
            "",
        )
        .exits(0)
        .stdout;
        assert_eq!(roots, "", "{args:?}");
    }
    feed(
        sandbox
            .command(program)
            .arg("uninstall")
            .uid(USER)
            .gid(USER),
        "",
    )
    .exits(0);
    assert!(sandbox.home.read("crlf.sh").contains('\r'));
}
