//! `disable` and `enable`.

use super::{QUOTED, broken, entry, release, state};
use crate::support::{Folder, Sandbox, feed, handlers, hooks, json, labels};

fn id(sandbox: &Sandbox) -> String {
    sandbox.listed()[0]["id"].as_str().unwrap().into()
}

fn is_off(sandbox: &Sandbox, plugin: &Folder) -> bool {
    let handler = entry(plugin);
    let Ok(args) = serde_json::from_value::<Vec<String>>(handler["args"].clone()) else { return false };
    let mut command = sandbox.command(handler["command"].as_str().unwrap());
    feed(command.args(args).env("CLAUDE_PLUGIN_ROOT", plugin.as_str()), "{}").exits(0).stdout.is_empty()
}

#[test]
fn a_disabled_hook_stays_off_across_updates_and_a_damaged_journal() {
    let sandbox = Sandbox::new();
    let first = broken(&sandbox, "1.0.0");
    sandbox.run(&["patch"]).exits(0);
    let id = id(&sandbox);
    sandbox.run(&["disable", &id]).exits(0).prints("/reload-plugins");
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

    sandbox.run(&["enable", id.rsplit(':').next().unwrap()]).exits(0);
    assert_eq!(entry(&third), json!({"type": "command", "command": QUOTED}));
    let fourth = broken(&sandbox, "4.0.0");
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(entry(&fourth)["command"], QUOTED);
}

#[test]
fn only_that_hook_changes_and_enable_gives_the_same_bytes_back() {
    let sandbox = Sandbox::new();
    let plugin = release(&sandbox, "1.0.0", &hooks("PreToolUse", &[QUOTED, super::UNQUOTED]));
    let (before, id) = (plugin.snapshot(), id(&sandbox));
    sandbox.run(&["disable", &id]).exits(0);
    assert_eq!(
        sandbox.listed().iter().map(|hook| hook["state"].clone()).collect::<Vec<_>>(),
        ["disabled", "broken"]
    );
    sandbox.run(&["enable", &id]).exits(0);
    before.assert_unchanged();
}

#[test]
fn what_cannot_be_switched_off_says_why_and_is_not_remembered() {
    let sandbox = Sandbox::new();
    sandbox.project_settings(&hooks("Stop", &["echo shared"]));
    let (before, shared) = (sandbox.project.snapshot(), id(&sandbox));
    sandbox.run(&["disable", &shared]).exits(3).complains("shared with other machines");
    sandbox.run(&["disable", "project:Stop:0"]).exits(3).complains(&format!("The nearest is `{shared}`"));
    before.assert_unchanged();
    assert_eq!(labels(&sandbox.status()), [""; 0]);
    sandbox.user_settings(&handlers("Stop", [json!({"type": "prompt", "prompt": "Done?"})]));
    sandbox.run(&["disable", &id(&sandbox)]).exits(3).complains("only a command");
}
