//! What needs a real git or a real validator: the files that users receive, SARIF, and the GitHub Action.

use std::path::Path;

use crate::lab::installed;
use crate::support::{PRODUCT, Sandbox, feed, hooks, json, labels};

fn git(sandbox: &Sandbox, args: &[&str]) {
    feed(sandbox.command("git").args(args), "").exits(0);
}

fn repository(commands: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["git"]);
    git(&sandbox, &["init", "-q"]);
    sandbox.project.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    sandbox.project.write_json("hooks/hooks.json", &hooks("Stop", commands));
    sandbox
}

#[test]
fn check_judges_what_a_clone_would_get() {
    let sandbox =
        repository(&[r#""${CLAUDE_PLUGIN_ROOT}/a.sh""#, r#"node "${CLAUDE_PLUGIN_ROOT}/lib/a.js""#]);
    sandbox.project.script("a.sh", "#!/bin/sh\n");
    sandbox.project.write("lib/a.js", "\n");
    sandbox.project.write(".gitignore", "lib/\n");
    git(&sandbox, &["add", "--chmod=-x", "."]);
    let found = || labels(&sandbox.run(&["check", "--format", "json"]).json());
    assert_eq!(found(), ["error missing-script", "error not-executable", "warning crlf"]);
    sandbox.run(&["check"]).exits(1).prints("--chmod=+x");
    sandbox.run(&["check", "--fix"]).exits(1);
    assert_eq!(found(), ["error missing-script"]);
    git(&sandbox, &["add", "--force", "--chmod=+x", "a.sh", "lib"]);
    assert_eq!(found(), [""; 0]);
}

#[test]
fn settings_that_git_tracks_are_shared() {
    let sandbox = repository(&[]);
    sandbox.home.script("a.sh", "#!/bin/sh\n");
    sandbox.local_settings(&hooks("Stop", &["sh $HOME/a.sh local"]));
    sandbox.user_settings(&hooks("Stop", &["sh $HOME/a.sh user"]));
    git(&sandbox, &["add", "--force", ".claude"]);
    git(&sandbox, &["-C", sandbox.claude.as_str(), "init", "-q"]);
    git(&sandbox, &["-C", sandbox.claude.as_str(), "add", "."]);
    let before = [sandbox.project.snapshot(), sandbox.claude.snapshot()];
    sandbox.run(&["patch"]).exits(1).prints("patch --shared");
    before.iter().for_each(|folder| folder.assert_unchanged());
    sandbox.run(&["patch", "--shared"]).exits(0);
    assert_eq!(before.map(|folder| folder.changed()), [[".claude/settings.local.json"], ["settings.json"]]);
}

#[test]
fn sarif_is_valid_by_its_schema() {
    let sandbox = repository(&["node ${CLAUDE_PLUGIN_ROOT}/é [x].js", "jq .", "node __DIR__/a.js"]);
    let mut log = sandbox.run(&["check", "--format", "sarif"]).exits(1).json();
    assert!(log["runs"][0]["results"].as_array().unwrap().len() >= 3);
    let validate = |log| {
        let mut command = sandbox.command(installed("sarif/bin/check-jsonschema"));
        feed(
            command
                .args(["--regex-variant=nonunicode", "--schemafile"])
                .arg(installed("sarif/schema.json"))
                .arg(sandbox.root.write_json("log.json", log)),
            "",
        )
    };
    let valid = log.clone();
    validate(&valid).exits(0);
    log["runs"][0]["results"][0]["level"] = "fatal".into();
    validate(&log).exits(1);
}

#[test]
fn the_actions_last_step_annotates_and_writes_sarif() {
    let sandbox = repository(&["jq ."]);
    sandbox.bin.symlink("hookwright", PRODUCT);
    let action = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("action.yml")).unwrap();
    let mut step = sandbox.command("bash");
    step.args(["-eo", "pipefail", "-c", action.rsplit_once("run: |\n").unwrap().1]);
    step.envs([
        ("CHECK_PATH", "."),
        ("CHECK_OS", "linux macos"),
        ("CHECK_STRICT", "false"),
        ("CHECK_SARIF", "a b.sarif"),
    ]);
    feed(&mut step, "").exits(1).prints("::error file=hooks/hooks.json,line=");
    assert_eq!(sandbox.project.read_json("a b.sarif")["runs"][0]["results"][0]["ruleId"], "missing-tool");
}
