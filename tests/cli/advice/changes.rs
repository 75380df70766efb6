//! Advice about changes.

use super::{Scenario, Stage};
use crate::support::hooks;

pub const SCENARIOS: &[Scenario] = &[a_new_hook];

fn a_new_hook(stage: &mut Stage) {
    stage.user_settings(&hooks("Stop", &["true"]));
    stage.run(&["heal"]).exits(0);
    stage.claude_plugin("demo", &hooks("Stop", &["echo new"]));
    let announced = stage.run(&["heal", "--announce"]);
    stage
        .follow(&announced, "`hookwright changes` shows what is new")
        .prints("+ echo new");
}
