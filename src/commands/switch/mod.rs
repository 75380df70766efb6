//! `hookwright disable` and `hookwright enable`.

pub mod toggle;

use hookwright_core::repair::{LockedState, RepairScope};

use self::toggle::{select_hooks, switch_hooks};
use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::{LocalContext, RepairGoal, RepairRequest};
use super::patch::reapproval_prompt;
use super::port::undo::has_ports;
use super::port::upkeep::keep_in_step;
use crate::output;

#[derive(clap::Args)]
pub(super) struct SwitchArgs {
    /// The hook's id as `hookwright list` shows it, or only its last part
    id: String,
    /// Do not ask before a change after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

pub(super) fn run(args: &SwitchArgs, is_enabled: bool) -> anyhow::Result<Exit> {
    let local = LocalContext::open(None)?;
    let selected = select_hooks(&local, &args.id, is_enabled)?;
    let goal = if is_enabled {
        RepairGoal::Enable(selected.ids.clone())
    } else {
        RepairGoal::Disable(selected.ids.clone())
    };
    let mut patched = switch_hooks(
        &local,
        &selected,
        &RepairRequest {
            goal,
            scope: RepairScope::Local,
            is_dry_run: false,
            confirm_reapproval: reapproval_prompt(args.yes),
        },
    )?;
    if has_ports(&local) {
        let notices = keep_in_step(&local, &LockedState::lock(&local.state)?, None);
        patched.status.notices.extend(notices.done);
        patched.status.notices.extend(notices.pending);
    }
    match args.format {
        OutputFormat::Text => output::print(&output::switch_text(&selected, is_enabled, &patched)),
        OutputFormat::Json => {
            output::print_json(&output::switch_json(&selected, is_enabled, &patched))
        }
    }
    Ok(Exit::Success)
}
