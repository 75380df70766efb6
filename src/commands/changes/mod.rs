//! `hookwright changes`: the hooks that were added, changed or removed since the user last looked.

pub mod announce;
mod authored;
pub mod compare;
pub mod look;
mod pairing;
pub mod record;
mod scripts;
pub mod shared_repairs;
mod survey;

use self::look::look;
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use crate::output;

pub(super) type ChangesArgs = HostArgs;

pub(super) fn run(args: &ChangesArgs) -> anyhow::Result<Exit> {
    let local = args.open_context()?;
    let discovered = local.discover();
    anyhow::ensure!(
        !discovered.hosts.is_empty(),
        output::no_host_message(&discovered.absent)
    );
    let look = look(&local, &discovered)?;
    match args.format {
        OutputFormat::Json => output::print_json(&output::changes::json(&look)),
        OutputFormat::Text => output::print(&output::changes::text(&look)),
    }
    match look.save_error {
        Some(error) => Err(error.context("this look is not remembered")),
        None => Ok(Exit::Success),
    }
}
