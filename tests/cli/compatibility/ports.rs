//! Ported entries and their record, as version 1 stored them. Never edit the copy.

use crate::support::{PRODUCT, Sandbox, Value, feed, hooks, json};

fn lay_out(sandbox: &Sandbox, part: &str) {
    let stored: Value = serde_json::from_str(include_str!("ports-1.json")).unwrap();
    let home = sandbox.home.as_str();
    for (name, text) in stored[part].as_object().unwrap() {
        let text = text.as_str().unwrap().replace("{{home}}", home);
        sandbox
            .home
            .write(name, text.replace("{{home from the root}}", &home[1..]));
    }
}

fn ported() -> Sandbox {
    let sandbox = Sandbox::with_home("jo");
    lay_out(&sandbox, "ported");
    sandbox.home.symlink(".hookwright/bin/hookwright", PRODUCT);
    sandbox
}

#[test]
fn its_entries_still_run_and_are_kept_in_step() {
    let sandbox = ported();
    let file = sandbox.copilot.read_json("hooks/hookwright-ported.json");
    let line = file["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}});
    let answer = feed(&mut sandbox.sh(line.unwrap()), payload.to_string()).json();
    assert_eq!(answer["permissionDecisionReason"], "why");

    sandbox.user_settings(&hooks("PreToolUse", &["echo new"]));
    sandbox.run(&["heal"]).exits(0);
    let listed = sandbox.listed();
    let commands: Vec<_> = listed.iter().map(|hook| &hook["summary"]).collect();
    assert_eq!(commands, ["echo new"; 4]);
}

#[test]
fn its_record_undoes_everything() {
    let sandbox = ported();
    sandbox.run(&["restore"]).exits(0);
    sandbox.home.remove(".hookwright");
    let undone = sandbox.home.snapshot();
    sandbox.home.remove("");
    lay_out(&sandbox, "original");
    undone.assert_unchanged();
}
