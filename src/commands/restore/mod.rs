//! `hookwright restore`.

pub mod undo;

use self::undo::RestoreResult;
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use crate::commands::restore::undo::restore;
use crate::output;

pub(super) fn run(scope: &HostArgs) -> anyhow::Result<Exit> {
    let restored = restore(&scope.open_context()?)?;
    anyhow::ensure!(
        !restored.hosts.is_empty()
            || !restored.files.is_empty()
            || !restored.not_restored.is_empty(),
        output::no_host_message(&restored.absent)
    );
    match scope.format {
        OutputFormat::Json => output::print_json(&output::restore_json(&restored)),
        OutputFormat::Text => output::print(&output::restore_text(&restored)),
    }
    Ok(exit_status(&restored))
}

pub(super) fn exit_status(restored: &RestoreResult) -> Exit {
    if !restored.refusals.is_empty() {
        Exit::Error
    } else if !restored.not_restored.is_empty() {
        Exit::FaultsRemain
    } else {
        Exit::Success
    }
}
