//! `hookwright restore`.

use super::{Exit, Format, Scope};
use crate::care::restore;
use crate::output;

pub(super) fn run(scope: &Scope) -> anyhow::Result<Exit> {
    let restored = restore(&scope.here()?)?;
    anyhow::ensure!(
        !restored.hosts.is_empty() || !restored.files.is_empty(),
        output::no_host(&restored.absent)
    );
    match scope.format {
        Format::Json => output::print_json(&output::restore_json(&restored)),
        Format::Text => output::print(&output::restore_text(&restored)),
    }
    Ok(if restored.refusals.is_empty() { Exit::Well } else { Exit::Unable })
}
