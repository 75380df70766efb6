//! `hookwright list`.

use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::collect_status;
use super::status;
use crate::output;

pub(super) fn run(scope: &HostArgs) -> anyhow::Result<Exit> {
    let survey = collect_status(&scope.open_context()?);
    match scope.format {
        OutputFormat::Json => output::print_json(&output::list_json(&survey)),
        OutputFormat::Text if survey.hosts.is_empty() => {}
        OutputFormat::Text => output::print(&output::list_text(&survey)),
    }
    status::exit_status(&survey).map(|_| Exit::Success)
}
