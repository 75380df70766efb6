//! Advice about speed.

use super::{Scenario, Stage};
use crate::support::hooks;

pub const SCENARIOS: &[Scenario] = &[a_slow_start];

fn a_slow_start(stage: &mut Stage) {
    stage.bin.script("npx", "#!/bin/sh\n");
    stage.project.script("node_modules/.bin/fmt", "#!/bin/sh\n");
    stage.user_settings(&hooks("PostToolUse", &["npx fmt"]));
    let status = stage.run(&["status", "user"]).prints("--rule slow-start");
    stage.follow(&status, "`hookwright patch{flag}` repairs this");
    stage.assert_no_findings();
}
