//! Projects, hosts and config folders each keep their own part of the record.

use super::{NOTHING, changes, lines, look, sandbox};
use crate::support::{Folder, Sandbox, feed, hooks, json};

fn changes_in(sandbox: &Sandbox, folder: &Folder) -> Vec<String> {
    let mut command = sandbox.hookwright(&["changes", "--format", "json"]);
    lines(&feed(command.current_dir(folder), "").exits(0).json())
}

#[test]
fn a_new_project_shows_its_hooks_and_the_plugins_that_it_switches_on() {
    let sandbox = sandbox();
    sandbox.claude_plugin("demo", &hooks("Stop", &["echo plugin"]));
    sandbox.user_settings(&json!({"enabledPlugins": {"demo@market": false}}));
    sandbox.project_settings(&hooks("Stop", &["echo first"]));
    look(&sandbox);

    let clone = sandbox.home.folder("clone");
    clone.folder(".git");
    let mut settings = hooks("Stop", &["echo cloned"]);
    settings["enabledPlugins"] = json!({"demo@market": true});
    clone.write_json(".claude/settings.json", &settings);
    assert_eq!(
        changes_in(&sandbox, &clone),
        ["added demo@market echo plugin", "added project echo cloned"]
    );
    for folder in [&sandbox.project, &clone.folder("src"), &sandbox.home] {
        assert_eq!(changes_in(&sandbox, folder), NOTHING);
    }

    sandbox.user_settings(&json!({"enabledPlugins": {"demo@market": true}}));
    assert_eq!(changes(&sandbox), ["added demo@market echo plugin"]);
    assert_eq!(changes_in(&sandbox, &clone), NOTHING);
    sandbox.user_settings(&json!({"enabledPlugins": {"demo@market": false}}));
    assert_eq!(look(&sandbox)["removed"][0]["switched_off"], true);
}

#[test]
fn a_look_at_one_host_or_config_folder_leaves_the_others_unseen() {
    let mut sandbox = sandbox();
    sandbox.user_settings(&hooks("Stop", &["true"]));
    sandbox.codex_hooks(&hooks("Stop", &["true"]));
    look(&sandbox);
    sandbox.codex_hooks(&hooks("Stop", &["true", "echo codex"]));
    let filtered = sandbox.run(&["changes", "claude", "--format", "json"]);
    assert_eq!(lines(&filtered.json()), NOTHING);

    let other = sandbox.home.folder("work");
    other.write_json("settings.json", &hooks("Stop", &["echo work"]));
    sandbox.set_env("CLAUDE_CONFIG_DIR", other.as_str());
    let report = look(&sandbox);
    assert_eq!(lines(&report), ["added user echo codex"]);
    assert_eq!(report["hosts"][0]["since"], json!(null));
    let usual = sandbox.claude.as_str().to_owned();
    sandbox.set_env("CLAUDE_CONFIG_DIR", usual);
    assert_eq!(changes(&sandbox), NOTHING);
}
