//! The advice of `install`, `heal`, the launcher and the built-in guards.

use super::{Scenario, Stage};
use crate::demo_plugin::{QUOTED, UNQUOTED, broken, entry, release};
use crate::support::{Output, PRODUCT, feed, handlers, hooks, json, labels};

pub const SCENARIOS: &[Scenario] = &[
    install_and_uninstall,
    no_install_where_it_is_refused,
    a_lost_copy,
    the_stop_guard,
    hookwrights_own_hook,
    another_stop_guard,
    what_heal_leaves,
    what_heal_leaves_in_a_project,
    a_hook_that_the_launcher_cannot_start,
    line_ends_behind_the_launcher,
    a_host_that_drops_arguments,
    help,
];

fn healing(stage: &Stage) -> String {
    stage.status()["healing"]["claude"].as_str().unwrap().into()
}

/// Whether hookwright's stop guard is registered, and does more than observe.
pub fn has_active_stop_guard(stage: &Stage) -> bool {
    stage.listed().iter().any(|hook| {
        let summary = hook["summary"].as_str().unwrap();
        summary.contains("guard stop") && !summary.contains("--observe")
    })
}

/// What runs inside a host, or is written to a file, always gives the plain name.
fn from_launcher(said: Output) -> Output {
    Output {
        stdout: said.stdout.replace("`hookwright ", "`hw "),
        stderr: said.stderr.replace("`hookwright ", "`hw "),
        ..said
    }
}

fn install_and_uninstall(stage: &mut Stage) {
    let plugin = broken(stage, "1.0.0");
    let status = stage.run(&["status"]);
    let installed = stage.follow(&status, "`hookwright install` keeps hooks repaired");
    assert_eq!(healing(stage), "not-fired");

    stage.follow(
        &installed,
        "`hookwright install --path` puts the command on your PATH",
    );
    feed(&mut stage.sh(". ~/.profile; hookwright --version"), "").exits(0);
    stage.follow(&installed, "`hookwright uninstall` undoes all of this");
    assert_eq!(healing(stage), "not-installed");
    assert_eq!(entry(&plugin)["command"], UNQUOTED);

    stage.run(&["install"]);
    let restored = stage.run(&["restore"]);
    stage.follow(&restored, "`hookwright uninstall` stops that");
    assert_eq!(healing(stage), "not-installed");
}

fn no_install_where_it_is_refused(stage: &mut Stage) {
    stage.project_settings(&hooks("Stop", &["true"]));
    stage.run(&["install"]).exits(3);
    assert!(!stage.run(&["status"]).stdout.contains("hw install"));
}

fn a_lost_copy(stage: &mut Stage) {
    stage.user_settings(&json!({}));
    stage.run(&["install"]).exits(0);
    stage.home.remove(".hookwright/bin");
    let status = stage.run(&["status"]);
    stage.follow(&status, "is gone. Run `hookwright install`");
    assert_eq!(healing(stage), "not-fired");
}

fn the_stop_guard(stage: &mut Stage) {
    stage.user_settings(&json!({}));
    let installed = stage.run(&["install"]);
    assert!(!has_active_stop_guard(stage));
    stage.follow(&installed, "`hookwright install --guard on` rescues them");
    assert!(has_active_stop_guard(stage));
}

fn hookwrights_own_hook(stage: &mut Stage) {
    stage.user_settings(&json!({}));
    stage.run(&["install", "--guard", "on"]);
    let listed = stage.listed();
    let guard = listed.iter().find(|hook| hook["event"] == "Stop").unwrap();
    let refused = stage.run(&["disable", guard["id"].as_str().unwrap()]);
    stage.follow(&refused, "or `hookwright install --guard off`");
    assert!(!has_active_stop_guard(stage));
    stage.follow(&refused, "use `hookwright uninstall`");
    assert!(stage.listed().is_empty());
}

fn another_stop_guard(stage: &mut Stage) {
    stage.bin.script("stop-guard", "#!/bin/sh\n");
    stage.user_settings(&hooks("Stop", &["stop-guard"]));
    let installed = stage.run(&["install"]);
    stage.follow(&installed, "`hookwright install --yes` replaces it");
    assert!(has_active_stop_guard(stage));
}

fn what_heal_leaves(stage: &mut Stage) {
    let announce = ["heal", "--announce", "--from", "claude"];
    release(stage, "1.0.0", &hooks("stop", &[QUOTED]));
    let healed = stage.run(&announce);
    stage.follow(&healed, "`hookwright patch` can repair more");
    stage.assert_no_findings();

    release(stage, "2.0.0", &hooks("Stop", &["absent-program"]));
    let healed = stage.run(&announce);
    stage
        .follow(&healed, "`hookwright status` says why")
        .prints("absent-program is not installed");
}

fn what_heal_leaves_in_a_project(stage: &mut Stage) {
    stage.claude.folder("");
    stage.local_settings(&hooks("Stop", &["cat $HOME/notes"]));
    stage.home.write("notes", "");
    let healed = stage.run(&["heal"]);
    stage.follow(&healed, "inside a project. `hookwright patch` changes it");
    stage.assert_no_findings();

    stage.project_settings(&hooks("Stop", &["jq .cwd >log"]));
    let healed = stage.run(&["heal"]);
    stage.follow(
        &healed,
        "`hookwright patch` repairs it on this machine only",
    );
    stage.assert_no_findings();

    let scripts = stage.home.join(".hookwright");
    let scripts = feed(
        stage
            .command("grep")
            .args(["-rhI", "empties it"])
            .arg(scripts),
        "",
    );
    stage.follow(&from_launcher(scripts), "`hookwright restore` empties it");
    assert_eq!(
        labels(&stage.status()),
        ["error missing-tool", "error unquoted-path"]
    );
}

fn a_hook_that_the_launcher_cannot_start(stage: &mut Stage) {
    stage.user_settings(&hooks("PreToolUse", &["absent-program"]));
    stage.run(&["patch"]);
    let wrapped =
        stage.claude.read_json("settings.json")["hooks"]["PreToolUse"][0]["hooks"][0].clone();
    let notice = from_launcher(stage.start_hook(&wrapped, None, "ls"));
    stage
        .follow(&notice, "Run `hookwright status` to see every hook")
        .prints("absent-program");

    let which = stage.run(&["which", "jq"]);
    let with_hook = |command: &str| format!("{command} -c 'jq -n 1+1'");
    stage
        .follow_with(&which, "`hookwright run --supply jq` gives", with_hook)
        .prints("2");
}

fn line_ends_behind_the_launcher(stage: &mut Stage) {
    let args = [
        "run",
        "--host",
        "claude",
        "--",
        "${CLAUDE_PLUGIN_ROOT}/a.sh",
    ];
    let handler = json!({"command": PRODUCT, "args": args});
    let plugin = release(stage, "1.0.0", &handlers("PreToolUse", [handler.clone()]));
    plugin.script("a.sh", "#!/bin/sh\r\necho ran\r\n");
    let notice = from_launcher(stage.start_hook(&handler, Some(&plugin), "ls"));
    stage.follow(&notice, "which `hookwright patch` repairs");
    stage
        .start_hook(&handler, Some(&plugin), "ls")
        .prints("ran");
}

fn a_host_that_drops_arguments(stage: &mut Stage) {
    let handler = |stage: &Stage| {
        let settings = stage.project.read_json(".claude/settings.local.json");
        settings["hooks"]["Stop"][0]["hooks"][0].clone()
    };
    stage.local_settings(&hooks("Stop", &["jq .cwd >log"]));
    stage.run(&["patch"]).exits(0);
    // Cursor is installed after the repair.
    stage.home.folder(".cursor");
    let payload =
        json!({"hook_event_name": "stop", "cursor_version": "2", "transcript_path": null});
    let complaint = from_launcher(stage.run_with_stdin(&[], payload.to_string()));
    assert!(handler(stage)["args"].is_array());
    stage.follow(&complaint, "Run `hookwright patch` in this project");
    assert!(handler(stage)["args"].is_null());

    let complaint = from_launcher(stage.run(&[]));
    stage.follow(&complaint, "or run `hookwright restore` in a terminal");
    assert_eq!(handler(stage)["command"], "jq .cwd >log");
}

fn help(stage: &mut Stage) {
    let refused = stage.in_terminal("guard stop", "");
    stage
        .follow(&refused, "see `hookwright guard --help`")
        .prints("Usage:");
}
