//! The advice of `trace`, and the advice that leads to it.

use super::{Scenario, Stage};
use crate::support::{Value, handlers, hooks, json};

pub const SCENARIOS: &[Scenario] = &[a_first_trace, saving_a_run, an_approved_hook];

fn traced(stage: &Stage) -> Value {
    stage.run(&["trace", "--format", "json"]).json()
}

fn fire(stage: &Stage) {
    stage.run(&["fire", "Stop", "--yes"]).exits(0);
}

fn a_first_trace(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["true"]));
    let original = stage.claude.snapshot();
    let refused = stage.run(&["trace", "--follow"]).exits(3);
    let on = stage.follow(&refused, "`hookwright trace on` starts it");
    fire(stage);
    stage
        .follow(&on, "`hookwright trace` shows their runs")
        .prints("longest for user:Stop:");
    stage.follow(&on, "`hookwright trace off` puts every file back");
    original.assert_unchanged();

    let off = stage.run(&["trace"]);
    stage.follow(&off, "`hookwright trace on` records each run");
    stage.user_settings(&hooks("Stop", &["true new"]));
    let lacking = stage.run(&["trace"]);
    stage.follow(&lacking, "`hookwright trace on` adds that");
    fire(stage);
    assert_eq!(traced(stage)["runs"][1]["command"], "true new");
}

fn saving_a_run(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["true"]));
    stage.run(&["trace", "on"]).exits(0);
    fire(stage);
    let refused = stage.run(&["trace", "save", "nothing"]).exits(3);
    let all = stage
        .follow(&refused, "`hookwright trace --format json` shows them all")
        .json();
    let refused = stage
        .run(&["trace", "save", all["runs"][0]["run"].as_str().unwrap()])
        .exits(3);
    stage.follow(&refused, "`hookwright trace on --payloads` keeps that");
    fire(stage);
    stage
        .run(&[
            "trace",
            "save",
            traced(stage)["runs"][1]["run"].as_str().unwrap(),
        ])
        .exits(0);
}

fn an_approved_hook(stage: &mut Stage) {
    stage.codex_hooks(&handlers(
        "Stop",
        [json!({"command": "true", "timeout": 5})],
    ));
    let original = stage.codex.read("hooks.json");
    stage.codex_approves_stop_hook();
    let held_back = stage.run(&["trace", "on"]).exits(0);
    stage.follow(&held_back, "`hookwright trace on --yes` goes ahead");
    assert_eq!(traced(stage)["untraced"], json!([]));

    stage
        .home
        .merge_json(".hookwright/trace/on.json", &json!({"until": 1}));
    let status = stage.run(&["status"]);
    stage.follow(&status, "`hookwright trace off` puts them back");
    assert_eq!(stage.codex.read("hooks.json"), original);
}
