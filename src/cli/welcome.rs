//! `hookwright` with no arguments.

use std::io::{IsTerminal, stdin, stdout};

use serde_json::json;

use super::{Exit, patch, status};
use crate::care::{Here, survey};
use crate::output;

const STARTED_BARE: &str = "hookwright was started without arguments and did nothing. \
    If a hook did that, its host is too old to pass `args`: update it, or run `hookwright restore` in a terminal.";

pub(super) fn run() -> anyhow::Result<Exit> {
    if !stdin().is_terminal() || !stdout().is_terminal() {
        output::print(&format!("{}\n", json!({"systemMessage": STARTED_BARE})));
        return Ok(Exit::Well);
    }
    let survey = survey(&Here::open(None)?);
    let exit = status::verdict(&survey)?;
    output::print(&output::status_text(&survey));
    let can_help = survey.findings().any(|finding| finding.is_error() && !finding.repairs.is_empty());
    if can_help && output::confirm("\nRepair now?") { patch::run(patch::Args::default()) } else { Ok(exit) }
}
