//! The advice of `port`, and the advice that leads to it.

use super::{Scenario, Stage};
use crate::support::{handlers, hooks, json};

pub const SCENARIOS: &[Scenario] = &[a_pasted_hook, a_mistyped_id, an_approved_copy];

fn ported_to(stage: &Stage, host: &str) -> Vec<String> {
    let listed = stage.listed().into_iter();
    let own = listed.filter(|hook| hook["host"] == host);
    own.map(|hook| hook["summary"].as_str().unwrap().to_owned())
        .collect()
}

fn a_pasted_hook(stage: &mut Stage) {
    let guard = hooks("PreToolUse", &["exit 2"]);
    stage.user_settings(&guard);
    stage.gemini_settings(&guard);
    let status = stage.run(&["status", "--verbose"]);
    stage.gemini.remove("settings.json");
    stage.follow(&status, "`hookwright port {}` makes it run here");
    assert_eq!(ported_to(stage, "gemini"), ["exit 2"]);
}

fn a_mistyped_id(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["true"]));
    let refused = stage.run(&["port", "codex", "nothing"]).exits(3);
    stage
        .follow(&refused, "`hookwright list` shows its hooks")
        .prints("user:Stop:");
}

fn an_approved_copy(stage: &mut Stage) {
    let original = |text: &str| handlers("Stop", [json!({"command": text, "timeout": 5})]);
    stage.user_settings(&original("echo old"));
    stage.run(&["port", "codex"]).exits(0);
    stage.codex_approves_stop_hook();
    stage.user_settings(&original("echo new"));
    let healed = stage.run(&["heal"]);
    assert_eq!(ported_to(stage, "codex"), ["echo old"]);
    stage.follow(&healed, "`hookwright port {arguments}` updates it");
    assert_eq!(ported_to(stage, "codex"), ["echo new"]);
}
