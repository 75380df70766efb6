//! `hookwright restore`.

use super::{Exit, Format, Scope};
use crate::care::{Restored, restore};
use crate::output;

pub(super) fn run(scope: &Scope) -> anyhow::Result<Exit> {
    let restored = restore(&scope.here()?)?;
    anyhow::ensure!(
        !restored.hosts.is_empty()
            || !restored.files.is_empty()
            || !restored.not_restored.is_empty(),
        output::no_host(&restored.absent)
    );
    match scope.format {
        Format::Json => output::print_json(&output::restore_json(&restored)),
        Format::Text => output::print(&output::restore_text(&restored)),
    }
    Ok(verdict(&restored))
}

pub(super) fn verdict(restored: &Restored) -> Exit {
    if !restored.refusals.is_empty() {
        Exit::Unable
    } else if !restored.not_restored.is_empty() {
        Exit::Faults
    } else {
        Exit::Well
    }
}
