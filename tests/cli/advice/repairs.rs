//! The advice of `status`, `patch`, `list`, `disable` and the first run.

use super::{Scenario, Stage};
use crate::demo_plugin::{QUOTED, UNQUOTED, broken, entry, release};
use crate::support::{handlers, hooks, json, labels};

pub const SCENARIOS: &[Scenario] = &[
    patch_and_restore,
    one_finding,
    first_run_declined,
    silencing,
    a_warning,
    a_shared_file,
    an_approval,
    a_toml_file,
    a_repair_that_cannot_be_made_is_not_offered,
    unread_code,
    mistyped_names,
    disabling,
    no_disabling_where_it_is_refused,
    a_replaced_hook,
    win_hooks_is_in_the_way,
];

fn patch_and_restore(stage: &mut Stage) {
    let plugin = broken(stage, "1.0.0");
    let status = stage.run(&["status"]);
    stage
        .follow_with(&status, "`hookwright status NAME` explains", |it| {
            it.replace("NAME", "demo")
        })
        .prints("error[unquoted-path]");
    let status = status.prints("repairs 1 hook.");
    let patched = stage
        .follow(&status, "`hookwright patch` {effect}.")
        .exits(0);
    assert_eq!(entry(&plugin)["command"], QUOTED);
    stage.follow(&patched, "`hookwright restore` undoes the repairs");
    assert_eq!(entry(&plugin)["command"], UNQUOTED);
}

fn one_finding(stage: &mut Stage) {
    broken(stage, "1.0.0");
    let status = stage.run(&["status", "demo"]);
    stage.follow(&status, "`hookwright patch{flag}` repairs this");
    stage.assert_no_findings();
}

fn first_run_declined(stage: &mut Stage) {
    broken(stage, "1.0.0");
    let declined = stage.in_terminal("", "n\n");
    stage
        .follow(&declined, "`hookwright patch --dry-run` shows the repairs")
        .prints("+++ ");
    stage
        .follow(&declined, "`hookwright status --verbose` each fault")
        .prints("error[unquoted-path]");
}

fn silencing(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["absent-program"]));
    let status = stage.run(&["status", "--verbose"]);
    stage.follow(&status, "`hookwright patch{flag}` stops the errors");
    assert_eq!(labels(&stage.status()), ["off missing-tool"]);
}

fn a_warning(stage: &mut Stage) {
    stage.user_settings(&handlers(
        "Stop",
        [json!({"command": "true", "timeout": 5000})],
    ));
    let status = stage.run(&["status", "user"]);
    stage.follow(&status, "`hookwright patch{flag}` repairs this");
    stage.assert_no_findings();
}

fn a_shared_file(stage: &mut Stage) {
    let words = "`hookwright patch --shared` changes it";
    stage.project_settings(&hooks("stop", &["true"]));
    let screen = stage.run(&["status"]).prints(" hw patch --shared\n");
    assert!(!screen.stdout.contains("`hw patch`"), "{screen:?}");
    let status = stage.run(&["status", "--verbose"]);
    stage.follow(&status, words);
    stage.assert_no_findings();
}

fn an_approval(stage: &mut Stage) {
    let hook = json!({"command": "bash $HOME/a.sh", "timeout": 5});
    let file = stage.codex_hooks(&handlers("Stop", [hook]));
    stage.home.write("a.sh", "");
    let key = format!("{}:stop:0:0", file.display());
    stage.codex_approves(
        &key,
        "sha256:5d610cf008876d63a391d6af46d2e46ac55f85d104cf7590c07e9ff4ab380c3a",
    );
    let status = stage.run(&["status", "--verbose"]);
    stage.follow(&status, "`hookwright patch --yes` goes ahead");
    assert_eq!(labels(&stage.status()), ["error unapproved"]);
}

fn a_toml_file(stage: &mut Stage) {
    stage.codex_config(
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = \"command\"\ncommand = \"jq .cwd >log\"",
    );
    let status = stage.run(&["status", "--verbose"]);
    stage.codex.remove("config.toml");
    stage.codex_hooks(&hooks("Stop", &["jq .cwd >log"]));
    stage.follow(&status, "where `hookwright patch` can deal with it");
    assert_eq!(labels(&stage.status()), ["error unapproved"]);
}

fn a_repair_that_cannot_be_made_is_not_offered(stage: &mut Stage) {
    broken(stage, "1.0.0");
    stage
        .home
        .write(".hookwright/journal.json", r#"{"version": 99}"#);
    stage.run(&["patch"]).exits(3);
    for flags in [&["status"][..], &["status", "--verbose"]] {
        let status = stage.run(flags);
        assert!(
            !status.stdout.contains("hw patch") && !status.stdout.contains("repairable"),
            "{status:?}"
        );
    }
}

fn unread_code(stage: &mut Stage) {
    let names = ["one", "two", "three", "four", "five", "six"];
    for name in names {
        stage.bin.script(name, "#!/bin/sh\n");
    }
    stage.user_settings(&hooks("Stop", &names));
    for (flags, words) in [
        (&["status"][..], "`hookwright list` says which"),
        (&["status", "--verbose"], "which `hookwright list` names"),
    ] {
        let status = stage.run(flags);
        stage.follow(&status, words).prints("not read: `six`");
    }
}

fn mistyped_names(stage: &mut Stage) {
    broken(stage, "1.0.0");
    for verb in ["status", "disable"] {
        let refused = stage.run(&[verb, "nothing"]).exits(3);
        stage
            .follow(&refused, "`hookwright list` shows them all")
            .prints("demo@market:PreToolUse:");
    }
    for args in [&["explain", "crl"][..], &["patch", "--rule", "crl"]] {
        let refused = stage.run(args).exits(3);
        stage
            .follow(&refused, "`hookwright explain` lists them all")
            .prints("crlf");
    }
    let index = stage.run(&["explain"]);
    stage
        .follow_with(
            &index,
            "`hookwright explain RULE` shows a rule's page",
            |it| it.replace("RULE", "crlf"),
        )
        .prints("crlf (error)");
}

fn disabling(stage: &mut Stage) {
    let state = |stage: &Stage| stage.listed()[0]["state"].clone();
    let notifies = hooks("Stop", &["osascript -e beep"]);
    release(stage, "1.0.0", &notifies);
    let status = stage.run(&["status", "demo"]);
    let disabled = stage.follow(&status, "switch the hook off: hookwright disable {}");
    assert_eq!(state(stage), "disabled");

    stage.bin.script("osascript", "#!/bin/sh\n");
    stage.follow(&disabled, "until `hookwright enable {id}`");
    assert_eq!(state(stage), "works");

    let id = stage.listed()[0]["id"].clone();
    stage.run(&["disable", id.as_str().unwrap()]).exits(0);
    release(stage, "2.0.0", &notifies);
    let status = stage.run(&["status", "demo"]);
    stage.follow(&status, "To let it run: hookwright enable {}");
    stage.assert_no_findings();
}

fn no_disabling_where_it_is_refused(stage: &mut Stage) {
    let managed = hooks("Stop", &["osascript -e beep"]);
    stage
        .managed_folder()
        .write_json("managed-settings.json", &managed);
    let status = stage.run(&["status", "--verbose"]).prints("osascript");
    assert!(!status.stdout.contains("hw disable"), "{status:?}");
}

fn a_replaced_hook(stage: &mut Stage) {
    for (number, words, state) in [
        (1, "To let it run: hookwright enable {0}", "works"),
        (2, "To switch it off: hookwright disable {0}", "disabled"),
    ] {
        let id = |stage: &Stage| stage.listed()[0]["id"].as_str().unwrap().to_owned();
        release(
            stage,
            &format!("{number}.0.0"),
            &hooks("Stop", &[&format!("echo old {number}")]),
        );
        stage.run(&["disable", &id(stage)]).exits(0);
        release(
            stage,
            &format!("{number}.1.0"),
            &hooks("Stop", &[&format!("echo new {number}")]),
        );
        let status = stage.run(&["status", "demo"]);
        stage.follow(&status, words);
        assert_eq!(stage.listed()[0]["state"], state);
        stage.assert_no_findings();
    }
}

fn win_hooks_is_in_the_way(stage: &mut Stage) {
    let dispatch = r#""${CLAUDE_PLUGIN_ROOT}/_hooks/run-hook.cmd" a"#;
    let plugin = release(stage, "1.0.0", &hooks("PreToolUse", &[dispatch]));
    plugin.write("_hooks/run-hook.cmd", ": <<'CMDBLOCK'\nCMDBLOCK\n");
    plugin.write(
        "_hooks/a",
        "#!/bin/bash\nexec bash \"$PLUGIN_ROOT/a.sh\" \"$@\"\n",
    );
    plugin.write_json("hooks/hooks.json.bak", &hooks("PreToolUse", &[QUOTED]));
    stage.claude_plugin("win-hooks", &json!({"hooks": {}}));
    let status = stage.run(&["status", "demo"]);
    stage.user_settings(&json!({"enabledPlugins": {"win-hooks@market": false}}));
    stage.follow(&status, "and then run `hookwright patch`");
    assert_eq!(entry(&plugin)["command"], QUOTED);
}
