//! `hookwright status`.

use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::{StatusReport, collect_status_with_records, healing_status};
use crate::output;

pub(super) fn run(args: &HostArgs) -> anyhow::Result<Exit> {
    let local = args.open_context()?;
    let status = collect_status_with_records(&local);
    let healing = healing_status(&local, &status);
    match args.format {
        OutputFormat::Json => output::print_json(&output::heal::add_healing_json(
            output::status_json(&status),
            &healing,
        )),
        OutputFormat::Text if status.hosts.is_empty() => {}
        OutputFormat::Text => {
            output::print(&(output::status_text(&status) + &output::heal::healing_text(&healing)))
        }
    }
    exit_status(&status)
}

/// A machine with no host is an error, so that finding nothing does not read as healthy.
pub(super) fn exit_status(status: &StatusReport) -> anyhow::Result<Exit> {
    anyhow::ensure!(
        !status.hosts.is_empty(),
        output::no_host_message(&status.absent)
    );
    Ok(if status.has_errors() {
        Exit::FaultsRemain
    } else {
        Exit::Success
    })
}
