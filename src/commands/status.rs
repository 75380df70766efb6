//! `hookwright status`.

use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::{StatusReport, collect_status, healing_status};
use crate::output;

pub(super) fn run(scope: &HostArgs) -> anyhow::Result<Exit> {
    let here = scope.open_context()?;
    let survey = collect_status(&here);
    let healing = healing_status(&here, &survey);
    match scope.format {
        OutputFormat::Json => output::print_json(&output::heal::add_healing_json(
            output::status_json(&survey),
            &healing,
        )),
        OutputFormat::Text if survey.hosts.is_empty() => {}
        OutputFormat::Text => {
            output::print(&(output::status_text(&survey) + &output::heal::healing_text(&healing)))
        }
    }
    exit_status(&survey)
}

/// Finding nothing must not read as healthy.
pub(super) fn exit_status(survey: &StatusReport) -> anyhow::Result<Exit> {
    anyhow::ensure!(
        !survey.hosts.is_empty(),
        output::no_host_message(&survey.absent)
    );
    Ok(if survey.has_errors() {
        Exit::FaultsRemain
    } else {
        Exit::Success
    })
}
