//! The advice of `check`, `test` and `vendor`.

use super::{Scenario, Stage};
use crate::support::{Value, handlers, hooks, json};

pub const SCENARIOS: &[Scenario] = &[
    a_rules_page,
    fields_that_never_come,
    a_hook_that_never_runs,
    this_machines_own_file,
    vendoring,
];

fn plugin(stage: &Stage, hooks: &Value) {
    stage
        .project
        .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    stage.project.write_json("hooks/hooks.json", hooks);
}

fn a_rules_page(stage: &mut Stage) {
    plugin(stage, &hooks("stop", &["true"]));
    let checked = stage.run(&["check"]);
    let with_rule = |command: &str| command.replace("RULE", "unknown-event");
    stage
        .follow_with(
            &checked,
            "`hookwright explain RULE` shows a rule's page",
            with_rule,
        )
        .prints("unknown-event (error)");
}

fn fields_that_never_come(stage: &mut Stage) {
    let mut declared = hooks("PostToolUse", &["jq -r .tool_response.exit_code >log"]);
    declared["hooks"]["PostToolUse"][0]["matcher"] = "Bash".into();
    plugin(stage, &declared);
    let checked = stage.run(&["check"]);
    let words = "`hookwright fire {event} PATH --format json` shows what the hook gets";
    let fired = stage.follow_with(&checked, words, |command| command.replace("PATH", "."));
    assert!(fired.json()["payload"]["tool_response"]["stdout"].is_string());
}

fn a_hook_that_never_runs(stage: &mut Stage) {
    plugin(
        stage,
        &handlers("Stop", [json!({"command": "true", "timeout": "soon"})]),
    );
    let tested = stage.run(&["test", "--contract", "basic"]);
    stage
        .follow(&tested, "`hookwright check` says more")
        .prints("error[invalid-entry]");
}

fn this_machines_own_file(stage: &mut Stage) {
    let settings = stage.user_settings(&hooks("stop", &["true"]));
    let checked = stage.run(&["check", settings.to_str().unwrap()]);
    stage.follow(&checked, "`hookwright patch` repairs those");
    stage.assert_no_findings();
}

fn vendoring(stage: &mut Stage) {
    let release = stage.root.folder("release");
    for platform in [
        "linux-x64",
        "linux-arm64",
        "macos-x64",
        "macos-arm64",
        "windows-x64.exe",
    ] {
        release.write(format!("hookwright-run-{platform}"), "#!/bin/sh\n");
    }
    let with_folders = |command: &str| {
        command
            .replace("PLUGIN", ".")
            .replace("RELEASE", release.as_str())
    };
    let guard = r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py""#;
    stage.project.write("a.py", "");

    plugin(stage, &hooks("Stop", &[guard]));
    let checked = stage.run(&["check", "--strict"]).exits(1);
    let vendored = stage.follow_with(
        &checked,
        "see `hookwright vendor PLUGIN --from RELEASE`",
        with_folders,
    );
    stage
        .follow(&vendored, "and run `hookwright check`")
        .exits(0);

    let mut declared = stage.project.read_json("hooks/hooks.json");
    let entry = declared["hooks"]["Stop"][0]["hooks"][0]
        .as_object_mut()
        .unwrap();
    entry.retain(|key, _| key != "bash" && key != "powershell");
    plugin(stage, &declared);
    let checked = stage.run(&["check", "--strict"]).exits(1);
    stage.follow_with(
        &checked,
        "Run `hookwright vendor PLUGIN --from RELEASE` again",
        with_folders,
    );
    stage.run(&["check", "--strict"]).exits(0);

    declared["hooks"]["Stop"][0]["hooks"][0]["command"] =
        "/home/jo/.hookwright/bin/hookwright".into();
    plugin(stage, &declared);
    let checked = stage.run(&["check"]).exits(1);
    plugin(stage, &hooks("Stop", &[guard]));
    stage.follow_with(
        &checked,
        "ship the launcher: `hookwright vendor PLUGIN --from RELEASE`",
        with_folders,
    );
    stage.run(&["check", "--strict"]).exits(0);
}
