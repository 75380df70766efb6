//! `install` and `uninstall`.

use crate::demo_plugin::{ON_PATH, QUOTED, broken, entry, has_command_on_path, state};
use crate::support::{Folder, Output, Sandbox, Value, exe, feed, hooks, json, native};

const OWN: &str = "skills/hookwright/hooks/hooks.json";

/// Runs a registered hook of Claude Code's.
fn fire(sandbox: &Sandbox, event: &str) -> Output {
    let handler = &sandbox.claude.read_json(OWN)["hooks"][event][0]["hooks"][0];
    let args: Vec<String> = serde_json::from_value(handler["args"].clone()).unwrap();
    feed(
        sandbox
            .command(handler["command"].as_str().unwrap())
            .args(args)
            .env_remove("HOOKWRIGHT_HOME"),
        "{}",
    )
    .exits(0)
}

fn guards(sandbox: &Sandbox) -> Vec<String> {
    let at_stop = sandbox
        .listed()
        .into_iter()
        .filter(|hook| hook["event"] == "Stop");
    let without_folder = |summary: &str| {
        summary
            .rsplit(&native("/bin/"))
            .next()
            .unwrap()
            .replace(&exe("hookwright"), "hookwright")
    };
    at_stop
        .map(|hook| without_folder(hook["summary"].as_str().unwrap()))
        .collect()
}

#[test]
fn it_registers_with_every_host_in_its_unit_and_uninstall_undoes_all() {
    let sandbox = Sandbox::new();
    let plugin = broken(&sandbox, "1.0.0");
    sandbox
        .codex
        .write("hooks.json", "{\r\n\t\"hooks\": {\"Stop\": []}\r\n}");
    sandbox.codex_config("model = \"x\"");
    sandbox.gemini.write("settings.json", "{ // mine\n}");
    let before = [&sandbox.claude, &sandbox.codex, &sandbox.gemini].map(Folder::snapshot);

    sandbox
        .run(&["install", "--verbose"])
        .exits(1)
        .prints("installed for Gemini CLI")
        .prints("type /hooks");
    assert_eq!(entry(&plugin)["command"], QUOTED);
    assert!(
        before
            .iter()
            .flat_map(|it| it.changed())
            .all(|name| !["settings.json", "config.toml"].contains(&&*name))
    );
    let timeout = |file: Value, event: &str| file["hooks"][event][0]["hooks"][0]["timeout"].clone();
    assert_eq!(
        timeout(sandbox.claude.read_json(OWN), "UserPromptSubmit"),
        60
    );
    assert_eq!(
        timeout(sandbox.codex.read_json("hooks.json"), "SessionStart"),
        60
    );
    assert_eq!(
        timeout(
            sandbox
                .gemini
                .read_json("extensions/hookwright/hooks/hooks.json"),
            "BeforeAgent"
        ),
        60_000
    );
    let status = sandbox.status();
    assert_eq!(
        status["healing"],
        json!({"claude": "not-fired", "codex": "unapproved", "gemini": "not-fired"})
    );
    assert!(
        status["findings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["rule"] == "unapproved" || it["severity"] == "note"),
        "{status:#}"
    );

    let installed = sandbox.home.snapshot();
    sandbox.run(&["install"]).exits(1);
    installed.assert_unchanged();
    fire(&sandbox, "SessionStart").prints("Codex skips 3 hooks");
    assert_eq!(sandbox.status()["healing"]["claude"], "working");

    sandbox.run(&["uninstall"]).exits(0);
    // A session that is still open goes on calling.
    feed(
        sandbox
            .command(sandbox.launcher())
            .args(["heal", "--changed-only", "--from", "claude"]),
        "",
    )
    .exits(0);
    before.iter().for_each(|folder| folder.assert_unchanged());
}

#[test]
fn uninstall_keeps_the_users_later_edits() {
    let sandbox = Sandbox::new();
    sandbox.codex.folder("");
    sandbox.run(&["install"]).exits(1);
    let (mut file, mine) = (
        sandbox.codex.read_json("hooks.json"),
        hooks("Stop", &["echo mine"]),
    );
    file["hooks"]["Stop"]
        .as_array_mut()
        .unwrap()
        .push(mine["hooks"]["Stop"][0].clone());
    sandbox.codex.write_json("hooks.json", &file);
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(
        sandbox.codex.read_json("hooks.json"),
        file,
        "restore leaves the healer"
    );
    sandbox.run(&["install", "--guard", "on"]).exits(1);
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(sandbox.codex.read_json("hooks.json"), mine);
}

#[test]
fn each_copy_brings_the_other_back_with_the_installer_gone() {
    let mut sandbox = Sandbox::new();
    let state = sandbox.root.folder("moved state");
    sandbox.set_env("HOOKWRIGHT_HOME", &state);
    broken(&sandbox, "1.0.0");
    let installer = sandbox.root.copy_product("download/hookwright");
    feed(sandbox.command(installer).arg("install"), "").exits(0);
    sandbox.root.remove("download");

    sandbox.root.remove("moved state");
    let update = broken(&sandbox, "2.0.0");
    fire(&sandbox, "SessionStart").prints("1 repaired");
    assert!(entry(&update)["command"] == QUOTED && state.join(exe("bin/hookwright")).exists());

    sandbox.claude.remove("hookwright");
    assert_eq!(sandbox.status()["healing"]["claude"], "incomplete");
    fire(&sandbox, "UserPromptSubmit");
    fire(&sandbox, "SessionStart").prints("0 still open");
    assert!(!sandbox.home.join(".hookwright").exists());
}

#[test]
fn an_older_copy_is_upgraded_and_a_newer_one_kept() {
    let sandbox = Sandbox::new();
    sandbox.claude.folder("");
    for (version, is_replaced) in [("0.0.1", true), ("99.0.0", false)] {
        let copy = state(&sandbox).program(
            "bin/hookwright",
            format!("#!/bin/sh\necho hookwright {version}\n"),
        );
        let stub = sandbox.root.read_bytes(&copy);
        sandbox.run(&["install"]).exits(0);
        assert_eq!(sandbox.root.read_bytes(&copy) != stub, is_replaced);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_or_is_shared_is_refused_and_the_other_hosts_go_on() {
    let sandbox = Sandbox::new();
    sandbox.claude.folder("");
    sandbox
        .codex
        .write("hooks.json", "{\n  \"hooks\": {\n    \"Stop\" []\n}");
    let before = sandbox.codex.snapshot();
    sandbox
        .run(&["install"])
        .exits(3)
        .complains("hooks.json, line 3")
        .prints("installed for Claude Code");
    before.assert_unchanged();

    #[cfg(unix)] // Symlinks.
    {
        sandbox.codex.symlink(
            "hooks.json",
            sandbox.home.write("dotfiles/hooks.json", "{}"),
        );
        sandbox
            .run(&["install", "codex"])
            .exits(3)
            .complains("reaches other machines");
        assert_eq!(sandbox.home.read("dotfiles/hooks.json"), "{}");
    }

    sandbox.claude.write("skills/hookwright/SKILL.md", "mine");
    sandbox
        .run(&["install", "claude"])
        .exits(3)
        .complains("is not hookwright's");
    sandbox.run(&["uninstall", "claude"]).exits(0);
    assert_eq!(sandbox.claude.read("skills/hookwright/SKILL.md"), "mine");
    Sandbox::new()
        .run(&["install"])
        .exits(3)
        .complains("found no coding agent");
}

#[test]
fn the_skill_names_the_launcher_the_symptoms_and_every_rule() {
    let sandbox = Sandbox::new();
    sandbox.claude.folder("");
    sandbox.run(&["install"]).exits(0);
    let skill = sandbox.claude.read("skills/hookwright/SKILL.md");
    let call = skill
        .lines()
        .find(|line| line.ends_with(" status"))
        .unwrap();
    feed(&mut sandbox.sh(call), "")
        .exits(0)
        .prints("4 with no fault found");
    let listed = sandbox.run(&["explain"]).stdout;
    let rules = listed
        .lines()
        .take_while(|line| !line.is_empty())
        .map(|line| line.split(' ').next().unwrap());
    for word in rules.chain(["hook error", "49", "command not found", "bad interpreter"]) {
        assert!(skill.contains(word), "{word}");
    }
}

#[test]
fn the_guard_observes_by_default_and_then_keeps_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.claude.folder("");
    let (on, observing) = (
        "hookwright guard stop --host claude",
        "hookwright guard stop --host claude --observe",
    );
    for (flags, expected) in [
        ("", &[observing][..]),
        ("--guard=on", &[on]),
        ("", &[on]),
        ("--guard=off", &[]),
        ("", &[]),
    ] {
        sandbox
            .run(
                &["install"]
                    .into_iter()
                    .chain(flags.split_whitespace())
                    .collect::<Vec<_>>(),
            )
            .exits(0);
        assert_eq!(guards(&sandbox), expected, "{flags}");
    }
}

#[test]
fn stop_guard_is_replaced_on_a_yes_never_doubled_and_put_back() {
    let sandbox = Sandbox::new();
    sandbox.bin.program("stop-guard", "#!/bin/sh\n");
    sandbox.user_settings(&hooks("Stop", &["stop-guard", "echo mine"]));
    let before = sandbox.claude.snapshot();
    sandbox
        .run(&["install", "--guard=on"])
        .exits(0)
        .prints("already runs one");
    assert_eq!(guards(&sandbox), ["stop-guard", "echo mine"]);
    sandbox
        .run(&["install", "--yes"])
        .exits(0)
        .prints("It replaces the one");
    assert_eq!(
        guards(&sandbox),
        ["echo mine", "hookwright guard stop --host claude"]
    );
    sandbox.run(&["uninstall"]).exits(0);
    before.assert_unchanged();

    sandbox.run(&["install", "--yes"]).exits(0);
    sandbox.user_settings(&json!({"model": "mine"}));
    sandbox.run(&["uninstall"]).exits(0);
    assert_eq!(guards(&sandbox), ["echo mine", "stop-guard"]);
    assert_eq!(sandbox.claude.read_json("settings.json")["model"], "mine");

    sandbox.project_settings(&hooks("Stop", &["stop-guard --x"]));
    sandbox
        .run(&["install", "--yes"])
        .exits(0)
        .prints("already runs one");
    assert_eq!(guards(&sandbox).len(), 3);
}

#[test]
fn the_command_goes_on_path_only_when_asked() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("SHELL", "/bin/bash");
    if cfg!(windows) {
        // Windows has that folder on every user's PATH.
        sandbox.set_env("PATH", sandbox.home.join(ON_PATH));
    }
    sandbox.claude.folder("");
    let profile = if cfg!(target_os = "macos") {
        ".bash_profile"
    } else {
        ".bashrc"
    };
    sandbox.home.write(profile, "alias a=b\n");
    sandbox
        .run(&["install", "--verbose"])
        .exits(0)
        .prints("`hookwright install --path` puts the command on your PATH");
    assert!(!has_command_on_path(&sandbox));
    for _ in 0..2 {
        sandbox.run(&["install", "--path"]).exits(0);
    }
    let line = format!(". \"$HOME/{profile}\"; hookwright --version");
    feed(&mut sandbox.sh(&line), "")
        .exits(0)
        .prints("hookwright ");
    sandbox.run(&["uninstall"]).exits(0);
    assert!(sandbox.home.read(profile) == "alias a=b\n" && !has_command_on_path(&sandbox));
}

#[test]
fn a_stop_guard_on_gemini_is_not_doubled_either() {
    let sandbox = Sandbox::new();
    sandbox.bin.program("stop-guard", "#!/bin/sh\n");
    sandbox.gemini.write(
        "settings.json",
        format!("// mine\n{}", hooks("AfterAgent", &["stop-guard"])),
    );
    let before = sandbox.gemini.snapshot();
    let count = || {
        sandbox
            .listed()
            .iter()
            .filter(|hook| hook["event"] == "AfterAgent")
            .count()
    };
    sandbox
        .run(&["install"])
        .exits(0)
        .prints("already runs one");
    assert_eq!(count(), 1);
    sandbox
        .run(&["install", "--yes"])
        .exits(0)
        .prints("It replaces the one");
    assert_eq!(count(), 1);
    sandbox.run(&["uninstall"]).exits(0);
    before.assert_unchanged();
}
