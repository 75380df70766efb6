//! Records and writes a plan's entries.

use anyhow::bail;
use hookwright_core::repair::{
    LockedState, PortRecords, StateFile, commit, ensure_launcher_installed,
};

use super::plan::PortPlan;

/// The launcher is seen to start before any entry names it, and the record is written before any file changes.
/// Returns a notice if the records were damaged.
pub(super) fn apply(
    plan: &PortPlan,
    records: &mut StateFile<PortRecords>,
    locked: &LockedState,
) -> anyhow::Result<Option<String>> {
    let launcher = locked.state.launcher_path();
    if !plan.ported.is_empty()
        && let Some(error) = ensure_launcher_installed(&locked.writer, &launcher)?
    {
        bail!("nothing was changed: {}", error.explain(&launcher));
    }
    records.content.set(plan.record.clone());
    let notice = records.save(locked)?;
    let write_errors = commit(&locked.writer, &plan.changes);
    let Some(error) = write_errors.first() else {
        return Ok(notice);
    };
    match &plan.known {
        Some(known) => records.content.set(known.clone()),
        None => records
            .content
            .remove(&plan.record.host, &plan.record.folder),
    }
    // A record of entries that were never written undoes nothing, so this may fail.
    let _ = records.save(locked);
    bail!("cannot write {}: {}", error.path.display(), error.cause)
}
