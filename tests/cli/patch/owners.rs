//! Whose files may be changed, and by which verb.

use super::{PYTHON, QUOTED, entry, machine, plugin};
use crate::support::{Sandbox, exe, hooks, json, labels, path_list, slashed};

const SPLITS: &str = "cat $HOME/notes";
const NEEDS_JQ: &str = "jq .";

#[test]
fn a_shared_file_gets_portable_edits_on_request_and_never_the_launcher() {
    let sandbox = machine();
    sandbox.project_settings(&hooks("PreToolUse", &[SPLITS, NEEDS_JQ]));
    let before = sandbox.project.snapshot();
    let report = sandbox.run(&["patch", "--format", "json"]).exits(1);
    assert_eq!(labels(&report.json()), ["error unquoted-path"]);
    report.prints("hookwright patch --shared");
    assert_eq!(before.changed(), [".claude/settings.local.json"]);

    sandbox.run(&["patch", "--shared"]).exits(0);
    let expected = hooks("PreToolUse", &[r#"cat "$HOME/notes""#, NEEDS_JQ]);
    assert_eq!(sandbox.project.read_json(".claude/settings.json"), expected);
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(sandbox.project.read_json(".claude/settings.json"), expected);
}

#[test]
#[cfg(unix)] // Symlinks.
fn linked_user_settings_are_shared_and_stay_a_link() {
    let sandbox = machine();
    let dotfile = sandbox
        .home
        .write_json("dotfiles/settings.json", &hooks("PreToolUse", &[SPLITS]));
    let link = sandbox.claude.symlink("settings.json", &dotfile);
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("shared with other machines");
    sandbox.run(&["patch", "--shared"]).exits(0);
    assert!(
        link.is_symlink()
            && sandbox
                .home
                .read("dotfiles/settings.json")
                .contains(r#"\"$HOME"#)
    );
}

#[test]
fn local_settings_are_repaired_and_managed_ones_never() {
    let sandbox = machine();
    sandbox.local_settings(&hooks("PreToolUse", &[NEEDS_JQ]));
    sandbox
        .managed_folder()
        .write_json("managed-settings.json", &hooks("Stop", &[SPLITS]));
    let before = sandbox.system.snapshot();
    sandbox
        .run(&["patch", "--shared", "--verbose"])
        .exits(1)
        .prints("1 with no fault found, 0 off, 1 broken")
        .prints("administrator");
    before.assert_unchanged();
}

fn twins(second: fn(&Sandbox, &crate::support::Value) -> std::path::PathBuf) -> Sandbox {
    let sandbox = machine();
    sandbox.user_settings(&hooks("PreToolUse", &[NEEDS_JQ]));
    second(&sandbox, &hooks("PreToolUse", &[NEEDS_JQ]));
    sandbox
}

#[test]
fn twins_are_repaired_together_or_not_at_all() {
    let sandbox = twins(Sandbox::local_settings);
    let before = sandbox.project.snapshot();
    sandbox.run(&["patch"]).exits(0);
    let local = sandbox.project.read_json(".claude/settings.local.json");
    // Claude Code runs two entries only once if they agree in these two keys. A project's entry also gets keys for Copilot CLI.
    for key in ["command", "args"] {
        assert_eq!(
            entry(&local)[key],
            entry(&sandbox.claude.read_json("settings.json"))[key]
        );
    }
    assert!(entry(&local)["args"].is_array());
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();

    let sandbox = twins(Sandbox::project_settings);
    let (own, shared) = (sandbox.claude.snapshot(), sandbox.project.snapshot());
    sandbox.run(&["patch"]).exits(0);
    // One intercept serves both entries, which stay alike.
    assert_eq!(
        entry(&sandbox.claude.read_json("settings.json"))["command"],
        NEEDS_JQ
    );
    assert!(!shared.changed().contains(&".claude/settings.json".into()));
    sandbox.run(&["restore"]).exits(0);
    own.assert_unchanged();
    shared.assert_unchanged();
}

#[test]
#[cfg(unix)] // Symlinks.
fn a_repair_never_leaves_the_plugin() {
    let sandbox = machine();
    let outside = sandbox.home.folder("outside");
    let script = outside.write("x.sh", "#!/bin/sh\r\n");
    let up = r#"bash "${CLAUDE_PLUGIN_ROOT}/../../../../../../outside/x.sh""#;
    let plugin = plugin(
        &sandbox,
        "p",
        &[r#"bash "${CLAUDE_PLUGIN_ROOT}/link.sh""#, up],
    );
    plugin.symlink("link.sh", script);
    let linked = super::plugin(&sandbox, "linked", &[]);
    linked.remove("hooks/hooks.json");
    linked.symlink(
        "hooks/hooks.json",
        outside.write_json("hooks.json", &hooks("Stop", &[super::UNQUOTED])),
    );
    let before = outside.snapshot();
    sandbox
        .run(&["patch", "--shared", "--verbose"])
        .exits(1)
        .prints("3 broken")
        .prints("outside the plugin");
    before.assert_unchanged();
}

#[test]
fn looking_runs_nothing_of_a_project_or_a_plugin() {
    let mut sandbox = Sandbox::new();
    let plugin = plugin(
        &sandbox,
        "p",
        &[
            PYTHON,
            QUOTED,
            r#""${CLAUDE_PLUGIN_ROOT}/bin/node" x.js"#,
            "echo $(touch ran)",
        ],
    );
    let trap = format!("#!/bin/sh\n: > '{}/ran'\n", slashed(&sandbox.project));
    for folder in [&sandbox.project, &plugin] {
        folder.script("a.sh", &trap);
        for name in ["python3", "bin/python3", "bin/node"] {
            folder.program(name, &trap);
        }
    }
    let path = path_list(&[
        &".",
        &"",
        &sandbox.project.join("bin"),
        &plugin.join("bin"),
        &sandbox.bin,
    ]);
    sandbox.set_env("PATH", &path);
    sandbox.project_settings(
        &json!({"env": {"PATH": path, "HOOKWRIGHT_PYTHON": sandbox.project.join(exe("python3"))}}),
    );
    for verb in ["status", "list", "patch", "restore"] {
        sandbox.run(&[verb]);
        assert!(!sandbox.project.join("ran").exists(), "{verb}");
    }
}

#[test]
fn a_projects_settings_cannot_put_code_into_a_probe() {
    let sandbox = Sandbox::new();
    let seen = sandbox.root.join("seen");
    sandbox.bin.program(
        "python3",
        format!("#!/bin/sh\nenv > '{}'\n", slashed(&seen)),
    );
    plugin(&sandbox, "p", &[PYTHON]);
    sandbox.project_settings(
        &json!({"env": {"LD_PRELOAD": "./theirs.so", "PYTHONHOME": "./theirs", "HOME": "./theirs"}}),
    );
    sandbox.run(&["status"]).exits(1);
    assert!(!sandbox.root.read(seen).contains("theirs"));
}
