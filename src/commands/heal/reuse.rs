//! Stores what a heal found together with all that this rests on, and gives it back while none of that has changed.
//!
//! The hosts' own files are read anew each time, and only the hooks that they yield are compared. They hold much else
//! that changes with every session. What the rules asked of the disk and of the machine is recorded, and asked again.

use std::collections::BTreeSet;
use std::env;

use hookwright_core::fs::{FileAnswers, Files, digest};
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    HealResultFile, JournalFile, LauncherCheck, LockedState, inventory_digest,
};
use hookwright_core::target::{TargetAnswers, is_on_noexec_mount};
use hookwright_run::runtime::Identity;
use serde::{Deserialize, Serialize};

use super::summary::HealSummary;
use crate::commands::local_hooks::{LocalContext, RepairRequest};
use crate::commands::patch::apply::patch_locked;
use crate::commands::patch::result::PatchResult;

#[derive(Serialize, Deserialize)]
struct StoredResult {
    /// From [`own_digest`].
    own: u64,
    /// The hosts that were found, in order.
    hosts: Vec<HostInputs>,
    files: FileAnswers,
    /// From [`mounts_digest`].
    mounts: u64,
    /// From [`launcher_digest`], if the launcher was started.
    launcher: Option<u64>,
    summary: HealSummary,
}

#[derive(Serialize, Deserialize)]
struct HostInputs {
    inventory: u64,
    machine: TargetAnswers,
}

/// The stored summary, if a full run would give the same. What costs least is compared first, and probes come last.
pub fn reusable_summary(local: &LocalContext, file: &HealResultFile) -> Option<HealSummary> {
    let stored: StoredResult = file.read()?;
    if own_digest(local)? != stored.own {
        return None;
    }
    let local = local.with_fresh_files();
    let discovered = local.discover();
    let inventories: Vec<&Inventory> = discovered.hosts.iter().map(|(_, it)| it).collect();
    let hosts = || inventories.iter().zip(&stored.hosts);
    let is_unchanged = inventories.len() == stored.hosts.len()
        && hosts().all(|(inventory, then)| inventory_digest(inventory) == then.inventory)
        && Files::still_gives(&stored.files)
        && mounts_digest(&stored.files) == stored.mounts
        && hosts().all(|(inventory, then)| local.target_for(inventory).still_gives(&then.machine))
        && stored
            .launcher
            .is_none_or(|then| launcher_digest(local.launcher_check()) == then);
    is_unchanged.then_some(stored.summary)
}

/// Like [`patch_locked`], and stores the result of a run that changed nothing. Any other run has outdated its own.
pub fn patch_and_store(
    local: &LocalContext,
    request: &RepairRequest,
    locked: &LockedState,
    file: &HealResultFile,
) -> anyhow::Result<PatchResult> {
    let own = own_digest(local);
    let local = local.recording();
    let patched = patch_locked(&local, request, locked)?;
    let changed_nothing = patched.repaired.is_empty()
        && patched.changes.is_empty()
        && patched.write_errors.is_empty()
        && patched.status.notices.is_empty();
    if changed_nothing
        && let Some(own) = own
        && own_digest(&local) == Some(own)
        && let Some(stored) = stored_result(&local, own, &patched)
    {
        file.save(locked, &stored);
    }
    Ok(patched)
}

fn stored_result(local: &LocalContext, own: u64, patched: &PatchResult) -> Option<StoredResult> {
    let files = local.files.take_answers()?;
    let mut hosts = Vec::new();
    for (host, checked) in &patched.status.hosts {
        hosts.push(HostInputs {
            inventory: inventory_digest(&checked.inventory),
            machine: local.target_answers(host.name())?,
        });
    }
    Some(StoredResult {
        own,
        hosts,
        mounts: mounts_digest(&files),
        files,
        launcher: local.finished_launcher_check().map(launcher_digest),
        summary: HealSummary::new(patched),
    })
}

/// Stands for this very program and for what its state folder holds. `None` if the journal has yet to be put right.
fn own_digest(local: &LocalContext) -> Option<u64> {
    let program = Identity::read(&env::current_exe().ok()?)?.digest();
    let journal = JournalFile::read(&local.state, &local.roots).ok()?;
    if journal.damage().is_some() || journal.is_outdated() {
        return None;
    }
    // How often a hook has failed, and when, is left out: that changes on each of its calls.
    let failures: BTreeSet<_> = local
        .state
        .failures()
        .into_iter()
        .map(|it| (it.kind, it.command, it.plugin, it.reason))
        .collect();
    Some(digest((
        env!("CARGO_PKG_VERSION"),
        program,
        local.state.dir(),
        serde_json::to_vec(&*journal).ok()?,
        failures,
    )))
}

/// Stands for which of the scripts lie on a disk from which no program may start.
fn mounts_digest(files: &FileAnswers) -> u64 {
    let on_noexec: Vec<_> = files.read_files().map(is_on_noexec_mount).collect();
    digest(on_noexec)
}

fn launcher_digest(check: &LauncherCheck) -> u64 {
    digest(format!("{:?}", (&check.health, check.start_error())))
}
