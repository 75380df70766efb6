//! Advice about speed.

use super::{Scenario, Stage};
use crate::support::{hooks, json};

pub const SCENARIOS: &[Scenario] = &[a_slow_start, a_traced_slow_start];

fn a_slow_start(stage: &mut Stage) {
    stage.bin.script("npx", "#!/bin/sh\n");
    stage.project.script("node_modules/.bin/fmt", "#!/bin/sh\n");
    stage.user_settings(&hooks("PostToolUse", &["npx fmt"]));
    let status = stage.run(&["status", "user"]).prints("--rule slow-start");
    stage.follow(&status, "`hookwright patch{flag}` repairs this");
    stage.assert_no_findings();
}

fn a_traced_slow_start(stage: &mut Stage) {
    stage.bin.script("npx", "#!/bin/sh\nsleep 1\n");
    stage
        .project
        .script("node_modules/.bin/fmt", "#!/bin/sh\necho formatted\n");
    stage.user_settings(&hooks("PostToolUse", &["npx fmt"]));
    stage.run(&["trace", "on"]).exits(0);
    let fire = |stage: &Stage| stage.run(&["fire", "PostToolUse", "--yes"]).stdout;
    assert!(!fire(stage).contains("formatted"));
    let shown = stage.run(&["trace"]).prints("by skipping npx");
    stage.follow(&shown, "`hookwright patch --rule slow-start` saves this");
    assert!(fire(stage).contains("formatted"));
    let shown = stage.run(&["trace", "--format", "json"]).json();
    assert_eq!(shown["runs"][1]["hook"], shown["runs"][0]["hook"]);
    assert_eq!(shown["savings"], json!([]));
}
