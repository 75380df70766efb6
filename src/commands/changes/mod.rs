//! `hookwright changes`: the hooks that were added, changed or removed since the user last looked.

use super::args::HostArgs;
use super::exit::Exit;

pub(super) type ChangesArgs = HostArgs;

pub(super) fn run(_args: &ChangesArgs) -> anyhow::Result<Exit> {
    anyhow::bail!("`changes` is not built yet")
}
