//! `hookwright disable` and `hookwright enable`.

use super::patch::consent;
use super::{Exit, Format};
use crate::care::{Aim, Here, Request, choose, switch};
use crate::output;
use crate::repair::Reach;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The hook's id as `hookwright list` shows it, or only its last part
    id: String,
    /// Do not ask before a change after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, is_enabled: bool) -> anyhow::Result<Exit> {
    let here = Here::open(None)?;
    let chosen = choose(&here, &args.id, is_enabled)?;
    let aim = if is_enabled {
        Aim::Enable(chosen.ids.clone())
    } else {
        Aim::Disable(chosen.ids.clone())
    };
    let patched = switch(
        &here,
        &chosen,
        &Request {
            aim,
            reach: Reach::Local,
            is_dry_run: false,
            consents: consent(args.yes),
        },
    )?;
    match args.format {
        Format::Text => output::print(&output::switch_text(&chosen, is_enabled, &patched)),
        Format::Json => output::print_json(&output::switch_json(&chosen, is_enabled, &patched)),
    }
    Ok(Exit::Well)
}
