//! `hookwright` with no arguments.

use std::io::{IsTerminal, stdin, stdout};

use super::exit::Exit;
use super::local_hooks::{LocalContext, collect_status_with_records};
use super::{patch, status};
use crate::output;

/// Whether a person has started hookwright, and not a host.
pub(super) fn is_interactive() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

pub(super) fn run() -> anyhow::Result<Exit> {
    let status = collect_status_with_records(&LocalContext::open(None)?);
    let exit = status::exit_status(&status)?;
    output::print(&output::status_text(&status));
    let can_repair = status
        .findings()
        .any(|finding| finding.is_error() && !finding.repairs.is_empty());
    if can_repair && output::confirm("\nRepair now?") {
        patch::run(patch::PatchArgs::default())
    } else {
        Ok(exit)
    }
}
