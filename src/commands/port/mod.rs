//! `hookwright port`.

mod apply;
mod destination;
mod originals;
pub mod plan;
pub mod undo;
pub mod upkeep;

use hookwright_core::hosts::{self, HOSTS};
use hookwright_core::repair::{LockedState, PortRecords, StateFile};
use hookwright_protocol::HostName;

use self::plan::{PortPlan, Request};
use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::LocalContext;
use crate::output;

#[derive(clap::Args)]
pub(super) struct PortArgs {
    /// codex, gemini or copilot
    #[arg(value_parser = parse_destination)]
    host: HostName,
    /// A hook's id or its last part, or a plugin for all its hooks [default: the hooks in your own settings]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

/// Reads the name of a host to which hooks can be ported.
pub(super) fn parse_destination(name: &str) -> Result<HostName, String> {
    let possible = HOSTS.iter().filter(|host| host.port_layout().is_some());
    let possible: Vec<_> = possible.map(|host| host.name()).collect();
    let found = possible.iter().find(|host| host.as_str() == name);
    found.copied().ok_or_else(|| {
        let names: Vec<_> = possible.iter().map(|host| host.as_str()).collect();
        format!("hooks can be ported to {}", names.join(", "))
    })
}

pub(super) fn run(args: &PortArgs) -> anyhow::Result<Exit> {
    let local = LocalContext::open(None)?;
    let host = hosts::host(args.host);
    let build = || {
        let records = StateFile::<PortRecords>::read(&local.state)?;
        let plan = PortPlan::build(&local, host, &records.content, Request::Add(&args.ids))?;
        anyhow::Ok((plan, records))
    };
    let (mut plan, _) = build()?;
    if !args.dry_run && plan.has_something_to_write() {
        let locked = LockedState::lock(&local.state)?;
        // Another writer may have been at work until the lock was granted.
        let mut records;
        (plan, records) = build()?;
        let notice = apply::apply(&plan, &mut records, &locked)?;
        plan.notices.extend(notice);
    }
    let losses = plan.losses(&local);
    match args.format {
        OutputFormat::Json => output::print_json(&output::port::json(&plan, &losses, args.dry_run)),
        OutputFormat::Text => output::print(&output::port::text(&plan, &losses, args.dry_run)),
    }
    Ok(if plan.has_left_out_named_hook {
        Exit::FaultsRemain
    } else {
        Exit::Success
    })
}
