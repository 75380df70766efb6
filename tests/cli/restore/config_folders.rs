//! Each config folder has its own records, and they follow it when it moves.

use std::fs;

use crate::demo_plugin::{ON_PATH, QUOTED, UNQUOTED, broken, entry, has_command_on_path};
use crate::support::{Folder, Sandbox, feed, hooks, in_json, native};

fn use_folder(sandbox: &mut Sandbox, name: &str) {
    sandbox.claude = sandbox.home.folder(name);
    sandbox.codex = sandbox.home.folder(format!("{name}-codex"));
    sandbox.set_env("CLAUDE_CONFIG_DIR", sandbox.claude.clone());
    sandbox.set_env("CODEX_HOME", sandbox.codex.clone());
}

fn use_home(sandbox: &mut Sandbox, home: &Folder) {
    sandbox.home = home.clone();
    for variable in ["HOME", "USERPROFILE", "GEMINI_CLI_HOME"] {
        sandbox.set_env(variable, home);
    }
    use_folder(sandbox, ".claude");
}

#[test]
fn uninstalling_from_one_folder_leaves_the_other_repaired_healing_and_on_path() {
    let mut sandbox = Sandbox::new();
    let mut originals = Vec::new();
    for name in ["own", "work"] {
        use_folder(&mut sandbox, name);
        broken(&sandbox, "1.0.0");
        originals.extend([sandbox.claude.snapshot(), sandbox.codex.snapshot()]);
        sandbox.run(&["install", "--path"]).exits(1);
    }
    let others = ["own", "own-codex", ON_PATH].map(|name| sandbox.home.folder(name).snapshot());
    sandbox
        .run(&["uninstall"])
        .exits(0)
        .prints(&native("/own stay"))
        .prints("Keep ");
    others
        .iter()
        .chain(&originals[2..])
        .for_each(|folder| folder.assert_unchanged());

    use_folder(&mut sandbox, "own");
    sandbox.claude.write(
        "plugins/cache/market/demo/1.0.0/hooks/hooks.json",
        hooks("PreToolUse", &[UNQUOTED]).to_string(),
    );
    sandbox
        .run(&["heal", "--changed-only", "--from", "claude"])
        .exits(0);
    assert_eq!(
        entry(&sandbox.claude.folder("plugins/cache/market/demo/1.0.0"))["command"],
        QUOTED
    );
    sandbox.run(&["uninstall"]).exits(0).prints("Delete it");
    originals[1].assert_unchanged();
    assert!(!has_command_on_path(&sandbox));
}

#[test]
fn a_choice_and_a_hosts_path_hold_for_one_folder() {
    let mut sandbox = Sandbox::new();
    let tools = sandbox.root.folder("tools");
    tools.program("tool", "#!/bin/sh\n");
    for name in ["own", "work"] {
        use_folder(&mut sandbox, name);
        sandbox.user_settings(&hooks("Stop", &["true", "tool"]));
    }
    feed(
        sandbox
            .hookwright(&["heal", "--from", "claude"])
            .env("PATH", tools.as_str()),
        "",
    )
    .exits(0);
    sandbox
        .run(&["disable", sandbox.listed()[0]["id"].as_str().unwrap()])
        .exits(0);
    let states = |sandbox: &Sandbox| {
        sandbox
            .listed()
            .iter()
            .map(|hook| hook["state"].clone())
            .collect::<Vec<_>>()
    };

    use_folder(&mut sandbox, "own");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(states(&sandbox), ["works", "off"]);
    sandbox.run(&["restore"]).exits(0);

    use_folder(&mut sandbox, "work");
    sandbox.user_settings(&hooks("Stop", &["true", "tool"]));
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(states(&sandbox), ["disabled", "works"]);
}

#[test]
fn a_renamed_or_copied_home_is_restored_with_or_without_new_repairs() {
    for (is_copy, is_installed_again) in [(false, false), (false, true), (true, false)] {
        let mut sandbox = Sandbox::new();
        let (old, new) = (sandbox.home.clone(), sandbox.root.folder("new"));
        use_home(&mut sandbox, &old);
        old.write("a.sh", "#!/bin/sh\r\n");
        sandbox.user_settings(&hooks("Stop", &[r#""$HOME/a.sh""#, "jq .a"]));
        sandbox
            .gemini_extension("e", &hooks("BeforeTool", &["sh ${extensionPath}/g.sh"]))
            .write("g.sh", "true\r\n");
        let copy = |sandbox: &Sandbox| {
            feed(
                sandbox
                    .sh(r#"cp -R "$FROM/." "$TO""#)
                    .env("FROM", &old)
                    .env("TO", &new),
                "",
            )
            .exits(0)
        };
        copy(&sandbox);
        let original = new.snapshot();
        new.remove("");
        sandbox.run(&["install"]).exits(1);
        if is_copy {
            copy(&sandbox);
        } else {
            fs::rename(&old, &new).unwrap();
        }
        let left_behind = old.snapshot();
        use_home(&mut sandbox, &new);
        if is_installed_again {
            sandbox.run(&["install"]).exits(1);
            assert!(
                !sandbox
                    .claude
                    .read("settings.json")
                    .contains(&in_json(old.as_str()))
            );
        }
        sandbox.run(&["uninstall"]).exits(0);
        new.remove(".hookwright");
        original.assert_unchanged();
        left_behind.assert_unchanged();
    }
}

#[test]
fn a_renamed_config_folder_or_project_is_restored_and_one_that_is_away_keeps_its_records() {
    let mut sandbox = Sandbox::new();
    use_folder(&mut sandbox, "old");
    let original = hooks("Stop", &["cat $HOME/a"]);
    sandbox.user_settings(&original);
    sandbox.local_settings(&hooks("Stop", &["cat $HOME/b"]));
    sandbox.run(&["patch"]).exits(0);
    fs::rename(&sandbox.claude, sandbox.home.join("new")).unwrap();
    fs::rename(&sandbox.project, sandbox.root.join("moved")).unwrap();
    sandbox.project = sandbox.root.folder("elsewhere");
    use_folder(&mut sandbox, "third");
    sandbox.user_settings(&hooks("Stop", &["cat $HOME/c"]));
    sandbox.run(&["patch"]).exits(0);

    use_folder(&mut sandbox, "new");
    sandbox
        .run(&["restore"])
        .exits(0)
        .prints("its folder is gone");
    assert_eq!(sandbox.claude.read_json("settings.json"), original);
    sandbox.project = sandbox.root.folder("moved");
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        sandbox.project.read_json(".claude/settings.local.json"),
        hooks("Stop", &["cat $HOME/b"])
    );
}
