//! `hookwright uninstall`.

pub mod unregister;

use self::unregister::uninstall;
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use crate::output::{self, install as shown};

pub(super) fn run(scope: &HostArgs) -> anyhow::Result<Exit> {
    let here = scope.open_context()?;
    let found = here.discover();
    anyhow::ensure!(
        !found.hosts.is_empty(),
        output::no_host_message(&found.absent)
    );
    let uninstalled = uninstall(&here.with_fresh_files())?;
    match scope.format {
        OutputFormat::Json => output::print_json(&shown::uninstall_json(&uninstalled)),
        OutputFormat::Text => output::print(&shown::uninstall_text(&uninstalled, here.state.dir())),
    }
    Ok(super::restore::exit_status(&uninstalled.restored))
}
