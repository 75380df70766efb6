//! `disable` and `enable`.

use crate::demo_plugin::{QUOTED, UNQUOTED, broken, entry, release, state};
use crate::support::{Folder, Sandbox, Value, feed, handlers, hooks, json, labels};

fn id(sandbox: &Sandbox) -> String {
    sandbox.listed()[0]["id"].as_str().unwrap().into()
}

fn is_off(sandbox: &Sandbox, plugin: &Folder) -> bool {
    let handler = entry(plugin);
    let Ok(args) = serde_json::from_value::<Vec<String>>(handler["args"].clone()) else {
        return false;
    };
    let mut command = sandbox.command(handler["command"].as_str().unwrap());
    feed(
        command
            .args(args)
            .env("CLAUDE_PLUGIN_ROOT", plugin.as_str()),
        "{}",
    )
    .exits(0)
    .stdout
    .is_empty()
}

#[test]
fn a_disabled_hook_stays_off_across_updates_and_a_damaged_journal() {
    let sandbox = Sandbox::new();
    let first = broken(&sandbox, "1.0.0");
    sandbox.run(&["patch"]).exits(0);
    let id = id(&sandbox);
    sandbox
        .run(&["disable", &id])
        .exits(0)
        .prints("/reload-plugins");
    assert!(is_off(&sandbox, &first) && sandbox.listed()[0]["state"] == "disabled");

    let second = broken(&sandbox, "2.0.0");
    assert_eq!(labels(&sandbox.status()), ["warning disabled-hook"]);
    sandbox.run(&["heal"]).exits(0);
    assert!(is_off(&sandbox, &second));
    sandbox.run(&["status"]).exits(0);

    state(&sandbox).write("journal.json", "torn");
    sandbox.run(&["heal"]).exits(0);
    let third = broken(&sandbox, "3.0.0");
    sandbox.run(&["patch"]).exits(0);
    assert!(is_off(&sandbox, &third));

    sandbox
        .run(&["enable", id.rsplit(':').next().unwrap()])
        .exits(0);
    assert_eq!(entry(&third), json!({"type": "command", "command": QUOTED}));
    let fourth = broken(&sandbox, "4.0.0");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(entry(&fourth)["command"], QUOTED);
}

#[test]
fn only_that_hook_changes_and_enable_gives_the_same_bytes_back() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[QUOTED, UNQUOTED]));
    let (before, id) = (plugin.snapshot(), id(&sandbox));
    sandbox.run(&["disable", &id]).exits(0);
    assert_eq!(
        sandbox
            .listed()
            .iter()
            .map(|hook| hook["state"].clone())
            .collect::<Vec<_>>(),
        ["disabled", "broken"]
    );
    sandbox.run(&["enable", &id]).exits(0);
    before.assert_unchanged();
}

#[test]
fn what_cannot_be_switched_off_says_why_and_is_not_remembered() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("node");
    let exec_form = json!({"command": "node", "args": ["-v"]});
    sandbox.project_settings(&handlers("Stop", [exec_form]));
    let (before, shared) = (sandbox.project.snapshot(), id(&sandbox));
    sandbox
        .run(&["disable", &shared])
        .exits(3)
        .complains("shared with other machines")
        .complains("disableAllHooks");
    sandbox
        .run(&["disable", "project:Stop:0"])
        .exits(3)
        .complains(&format!("The nearest is `{shared}`"));
    before.assert_unchanged();
    assert_eq!(labels(&sandbox.status()), [""; 0]);
    sandbox.user_settings(&handlers(
        "Stop",
        [json!({"type": "prompt", "prompt": "Done?"})],
    ));
    sandbox
        .run(&["disable", &id(&sandbox)])
        .exits(3)
        .complains("only a command");
}

fn states(sandbox: &Sandbox) -> Vec<String> {
    let is_off = |hook: &Value| {
        if hook["launcher"] == true {
            "off"
        } else {
            "on"
        }
    };
    sandbox
        .listed()
        .iter()
        .map(|hook| is_off(hook).to_owned())
        .collect()
}

/// What release 0.1 called `echo a` under PreToolUse in any host's user settings, whatever its `if`.
const FORMER_ID: &str = "user:PreToolUse:56b216ed";

#[test]
fn hooks_that_differ_in_host_condition_or_matcher_are_switched_one_by_one() {
    let sandbox = Sandbox::new();
    let with = |condition| json!({"command": "echo a", "if": condition});
    let mut settings = handlers(
        "PreToolUse",
        [
            json!({"command": "echo a"}),
            with("Bash(git *)"),
            with("Bash(rm *)"),
        ],
    );
    let group = json!({"matcher": "Edit", "hooks": [{"type": "command", "command": "echo a"}]});
    settings["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .push(group);
    sandbox.user_settings(&settings);
    sandbox.codex_hooks(&hooks("PreToolUse", &["echo a"]));
    assert_eq!(id(&sandbox), FORMER_ID);
    for (at, hook) in sandbox.listed().iter().enumerate() {
        let (id, mut expected) = (hook["id"].as_str().unwrap(), ["on"; 5]);
        expected[at] = "off";
        sandbox.run(&["disable", id]).exits(0);
        sandbox.run(&["heal"]).exits(0);
        assert_eq!(states(&sandbox), expected);
        sandbox.run(&["enable", id]).exits(0);
    }
    assert_eq!(sandbox.claude.read_json("settings.json"), settings);
}

#[test]
fn a_former_id_is_accepted_and_each_hook_that_had_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&handlers(
        "PreToolUse",
        [json!({"command": "echo a", "if": "Bash(git *)"})],
    ));
    sandbox.codex_hooks(&hooks("PreToolUse", &["echo a"]));
    sandbox
        .run(&["disable", FORMER_ID])
        .exits(0)
        .prints("Claude Code, if Bash(git *): ")
        .prints("Codex: ");
    assert_eq!(states(&sandbox), ["off", "off"]);
    let report = sandbox
        .run(&[
            "enable",
            FORMER_ID.rsplit(':').next().unwrap(),
            "--format",
            "json",
        ])
        .exits(0)
        .json();
    assert_eq!(
        (report["hooks"].as_array().unwrap().len(), &report["id"]),
        (2, &json!(FORMER_ID))
    );
    assert_eq!(states(&sandbox), ["on", "on"]);
}

#[test]
fn when_an_update_changes_a_disabled_hooks_command_the_user_is_told_until_they_decide() {
    for (verb, state) in [("disable", "off"), ("enable", "on")] {
        let sandbox = Sandbox::new();
        release(
            &sandbox,
            "1.0.0",
            &hooks("PreToolUse", &["echo one", "echo guard"]),
        );
        let gone = id(&sandbox);
        sandbox.run(&["disable", &gone]).exits(0);
        release(&sandbox, "2.0.0", &hooks("PreToolUse", &["echo guard"]));
        assert_eq!(labels(&sandbox.status()), [""; 0]);

        release(
            &sandbox,
            "3.0.0",
            &hooks("PreToolUse", &["echo two", "echo guard"]),
        );
        let new = id(&sandbox);
        let told = format!("You disabled {gone}, which is gone, and {new} runs in its place");
        sandbox
            .run(&["heal", "--announce", "--from", "claude"])
            .exits(0)
            .prints(&told);
        assert_eq!(labels(&sandbox.status()), ["warning disabled-hook"]);
        sandbox.run(&[verb, &new]).exits(0);
        assert_eq!(labels(&sandbox.status()), [""; 0]);
        assert_eq!(states(&sandbox), [state, "on"]);
    }
}
