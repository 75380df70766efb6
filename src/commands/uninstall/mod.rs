//! `hookwright uninstall`.

pub mod unregister;

use self::unregister::uninstall;
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use crate::output;

pub(super) fn run(args: &HostArgs) -> anyhow::Result<Exit> {
    args.require_measured()?;
    let local = args.open_context()?;
    let discovered = local.discover();
    anyhow::ensure!(
        !discovered.hosts.is_empty(),
        output::no_host_message(&discovered.absent)
    );
    let uninstalled = uninstall(&local.with_fresh_files())?;
    match args.format {
        OutputFormat::Json => output::print_json(&output::install::uninstall_json(&uninstalled)),
        OutputFormat::Text => output::print(&output::install::uninstall_text(
            &uninstalled,
            local.state.dir(),
        )),
    }
    Ok(super::restore::exit_status(&uninstalled.restored))
}
