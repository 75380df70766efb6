//! `hookwright` with no arguments.

use std::io::{IsTerminal, stdin, stdout};

use super::exit::Exit;
use super::local_hooks::{LocalContext, collect_status};
use super::{patch, status};
use crate::output;

/// Otherwise a host has started it.
pub(super) fn is_interactive() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

pub(super) fn run() -> anyhow::Result<Exit> {
    let survey = collect_status(&LocalContext::open(None)?);
    let exit = status::exit_status(&survey)?;
    output::print(&output::status_text(&survey));
    let can_help = survey
        .findings()
        .any(|finding| finding.is_error() && !finding.repairs.is_empty());
    if can_help && output::confirm("\nRepair now?") {
        patch::run(patch::PatchArgs::default())
    } else {
        Ok(exit)
    }
}
