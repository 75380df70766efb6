//! `hookwright status`.

use hookwright_protocol::HostName;

use super::args::OutputFormat;
use super::exit::Exit;
use super::forecast::forecast_patch;
use super::local_hooks::{LocalContext, StatusReport, collect_status_with_records, healing_status};
use super::triage::open_faults;
use crate::output;
use crate::trace::TraceSwitch;

#[derive(clap::Args)]
pub(super) struct StatusArgs {
    /// claude, codex, gemini, copilot or cursor, for that host alone. Or a plugin's name or a hook's id, for its faults in full
    #[arg(value_name = "HOST|NAME")]
    name: Option<String>,
    /// Show each fault in full, with its line and what to do
    #[arg(long, short)]
    verbose: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

pub(super) fn run(args: &StatusArgs) -> anyhow::Result<Exit> {
    let name = args.name.as_deref();
    let host = name.and_then(|name| name.parse::<HostName>().ok());
    let local = LocalContext::open(host)?;
    let mut status = collect_status_with_records(&local);
    let healing = healing_status(&local, &status);
    status.notices.extend(tracing_notice(&local, &status));
    if let Some(name) = name.filter(|_| host.is_none()) {
        anyhow::ensure!(
            !status.hosts.is_empty(),
            "no host is called `{name}`: the hosts are {}",
            HostName::ALL.map(HostName::as_str).join(", ")
        );
        status.focus_on(name)?;
    }
    match args.format {
        OutputFormat::Json => output::print_json(&output::heal::add_healing_json(
            output::status_json(&status),
            &healing,
        )),
        OutputFormat::Text if status.hosts.is_empty() => {}
        OutputFormat::Text => {
            let unstaged = local.with_fresh_files();
            let forecast = forecast_patch(local, &mut status);
            output::print(&if status.has_focus() {
                output::focused_status_text(&status, &forecast)
            } else if args.verbose {
                output::status_text(&status, &forecast) + &output::heal::healing_text(&healing)
            } else {
                let faults = open_faults(&unstaged, &status);
                output::screen::status_screen(&status, &faults, &forecast, &healing)
            });
        }
    }
    exit_status(&status)
}

/// Says that hooks are being traced, or still pay for it.
fn tracing_notice(local: &LocalContext, status: &StatusReport) -> Option<String> {
    if let Some(switch) = TraceSwitch::active(&local.state) {
        return Some(output::trace::switch_sentence(&switch));
    }
    let has_tracers = status.hooks().any(|it| it.hook.tracer().is_some());
    has_tracers.then(|| "Tracing has ended, and some hooks still start through the launcher for it. `hookwright trace off` puts them back.".into())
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
