//! `hookwright restore`.

pub mod undo;

use self::undo::{RestoreResult, restore};
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use crate::output;

pub(super) fn run(args: &HostArgs) -> anyhow::Result<Exit> {
    let restored = restore(&args.open_context()?)?;
    anyhow::ensure!(
        !restored.hosts.is_empty()
            || !restored.files.is_empty()
            || !restored.not_restored.is_empty(),
        output::no_host_message(&restored.absent)
    );
    match args.format {
        OutputFormat::Json => output::print_json(&output::restore_json(&restored)),
        OutputFormat::Text => output::print(&output::restore_text(&restored)),
    }
    Ok(exit_status(&restored))
}

pub(super) fn exit_status(restored: &RestoreResult) -> Exit {
    if !restored.write_errors.is_empty() {
        Exit::Error
    } else if !restored.not_restored.is_empty() {
        Exit::FaultsRemain
    } else {
        Exit::Success
    }
}
