//! `restore`, the journal, and the launcher's copy.

use super::{PYTHON, QUOTED, UNQUOTED, entry, machine, plugin};
use crate::support::{Value, hooks, in_json, json, labels};

const JOURNAL: &str = ".hookwright/journal.json";
const LAUNCHER: &str = ".hookwright/bin/hookwright";

#[test]
fn later_edits_stay_and_only_the_repairs_go() {
    let sandbox = machine();
    let group = |matcher: &str, commands: &[&str]| json!({"matcher": matcher, "hooks": hooks("E", commands)["hooks"]["E"][0]["hooks"]});
    sandbox.user_settings(
        &json!({"hooks": {"PreToolUse": [group("bash", &["jq .", "cat $HOME/a", "cat $HOME/b"])]}}),
    );
    sandbox.run(&["patch"]).exits(0);

    let edit = |mut settings: Value| {
        let groups = settings["hooks"]["PreToolUse"].as_array_mut().unwrap();
        groups[0]["hooks"][0]["timeout"] = 7.into();
        groups[0]["hooks"][2]["command"] = "echo mine".into();
        groups.insert(0, group("Bash", &["echo new"]));
        settings["model"] = "other".into();
        settings
    };
    sandbox.claude.write_json(
        "settings.json",
        &edit(sandbox.claude.read_json("settings.json")),
    );
    sandbox
        .run(&["restore"])
        .exits(0)
        .prints("keeping every other edit");
    let expected = edit(
        json!({"hooks": {"PreToolUse": [group("bash", &["jq .", "cat $HOME/a", "cat $HOME/b"])]}}),
    );
    assert_eq!(sandbox.claude.read_json("settings.json"), expected);
}

#[test]
fn with_no_journal_every_launcher_entry_is_unwrapped_but_a_handwritten_one() {
    let sandbox = machine();
    let plugin = plugin(
        &sandbox,
        "p",
        &[PYTHON, "hookwright run --host claude -e cat"],
    );
    let before = plugin.snapshot();
    sandbox.run(&["patch"]);
    assert_eq!(before.changed(), ["hooks/hooks.json"]);
    sandbox.home.remove(".hookwright");
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}

#[test]
fn several_patches_are_undone_in_turn_and_modes_are_kept() {
    let sandbox = machine();
    let handlers = crate::support::handlers(
        "PreToolUse",
        [json!({"command": UNQUOTED, "timeout": 5000})],
    );
    let plugin = super::plugin_with(&sandbox, "p", &handlers);
    plugin.chmod("hooks/hooks.json", 0o640);
    let before = plugin.snapshot();
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["patch", "--rule", "timeout-unit"]).exits(0);
    #[cfg(unix)] // File modes.
    assert_eq!(
        (plugin.mode("hooks/hooks.json"), sandbox.home.mode(JOURNAL)),
        (0o640, 0o600)
    );
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
    sandbox
        .run(&["restore"])
        .exits(0)
        .prints("no repair to undo");
}

#[test]
fn an_update_in_place_is_never_turned_back() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[PYTHON]);
    plugin.script("a.py", "#!/usr/bin/env python3\r\n");
    sandbox.run(&["patch"]).exits(0);
    plugin.write_json(
        "hooks/hooks.json",
        &hooks("PreToolUse", &[PYTHON, UNQUOTED]),
    );
    let updated = plugin.snapshot();
    sandbox.run(&["patch"]).exits(0);
    sandbox.run(&["restore"]).exits(0);
    updated.assert_unchanged();
}

#[test]
fn a_hooks_id_survives_repairs_a_reordering_and_an_update() {
    let sandbox = machine();
    let ids = || {
        let mut ids: Vec<_> = sandbox
            .listed()
            .iter()
            .map(|hook| hook["id"].as_str().unwrap().to_owned())
            .collect();
        ids.sort();
        ids
    };
    plugin(&sandbox, "p", &[UNQUOTED, PYTHON]);
    let first = ids();
    assert!(first[0].starts_with("p@market:PreToolUse:") && first[0] != first[1]);
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(ids(), first);
    sandbox.claude_plugin_version("p", "2.0.0", &hooks("PreToolUse", &[PYTHON, UNQUOTED]));
    assert_eq!(ids(), first);
}

#[test]
fn a_damaged_journal_is_set_aside_and_a_newer_one_is_refused() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[UNQUOTED]);
    sandbox
        .home
        .write(JOURNAL, r#"{"version": 99, "anything": []}"#);
    let before = sandbox.home.snapshot();
    for verb in ["patch", "restore"] {
        sandbox
            .run(&[verb])
            .exits(3)
            .complains("journal.json has version 99");
    }
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("newer hookwright");
    before.assert_unchanged();

    sandbox.home.write(JOURNAL, "{\"version\": 1, \"fi");
    sandbox
        .run(&["patch", "--verbose"])
        .exits(0)
        .prints("journal.damaged-1.json");
    assert_eq!(
        sandbox.home.read(".hookwright/journal.damaged-1.json"),
        "{\"version\": 1, \"fi"
    );
    assert_eq!(
        entry(&plugin.read_json("hooks/hooks.json"))["command"],
        QUOTED
    );
}

#[test]
fn a_launcher_that_is_gone_damaged_old_or_foreign_is_replaced() {
    let sandbox = machine();
    let plugin = plugin(&sandbox, "p", &[PYTHON]);
    sandbox.run(&["patch"]).exits(0);
    let (repaired, launcher) = (plugin.read("hooks/hooks.json"), sandbox.launcher());
    let length = launcher.metadata().unwrap().len() as usize;
    let harms: &[(&dyn Fn(), &str)] = &[
        (
            &|| std::fs::write(&launcher, vec![0; length]).unwrap(),
            "error",
        ),
        #[cfg(unix)] // Exec bits.
        (
            &|| hookwright_run::runtime::set_mode(&launcher, 0o644).unwrap(),
            "error",
        ),
        (&|| sandbox.home.remove_program(LAUNCHER), "error"),
        (
            &|| drop(sandbox.home.program(LAUNCHER, "#!/bin/sh\nexit 1\n")),
            "error",
        ),
        (
            &|| {
                drop(
                    sandbox
                        .home
                        .program(LAUNCHER, "#!/bin/sh\necho hookwright 0.0.1\n"),
                )
            },
            "warning",
        ),
        (
            &|| {
                drop(plugin.write(
                    "hooks/hooks.json",
                    repaired.replace(&in_json(sandbox.home.as_str()), "/Users/other"),
                ))
            },
            "error",
        ),
    ];
    for (harm, severity) in harms {
        harm();
        assert_eq!(
            labels(&sandbox.status()),
            [format!("{severity} stale-launcher")]
        );
        sandbox.run(&["patch"]).exits(0);
        assert_eq!(plugin.read("hooks/hooks.json"), repaired);
        assert_eq!(
            launcher.metadata().unwrap().len(),
            std::fs::metadata(crate::support::PRODUCT).unwrap().len()
        );
    }
}

#[test]
fn patches_at_once_leave_what_one_does() {
    let sandbox = machine();
    let plugins: Vec<_> = (0..6)
        .map(|number| plugin(&sandbox, &format!("p{number}"), &[UNQUOTED, PYTHON]))
        .collect();
    let before = sandbox.claude.snapshot();
    std::thread::scope(|scope| {
        (0..6).for_each(|_| drop(scope.spawn(|| sandbox.run(&["patch"]).exits(0))))
    });
    assert!(
        plugins
            .iter()
            .all(|plugin| plugin.read("hooks/hooks.json").matches("\"run\"").count() == 1)
    );
    sandbox.run(&["restore"]).exits(0);
    before.assert_unchanged();
}
