//! `hookwright list`.

use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::collect_status_with_records;
use super::status;
use crate::output;

pub(super) fn run(args: &HostArgs) -> anyhow::Result<Exit> {
    let status = collect_status_with_records(&args.open_context()?);
    match args.format {
        OutputFormat::Json => output::print_json(&output::list_json(&status)),
        OutputFormat::Text if status.hosts.is_empty() => {}
        OutputFormat::Text => output::print(&output::list_text(&status)),
    }
    status::exit_status(&status).map(|_| Exit::Success)
}
