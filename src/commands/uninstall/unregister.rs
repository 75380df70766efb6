//! `uninstall`: take out what `install` put in, and undo the repairs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_core::fs::Files;
use hookwright_core::hosts::Host;
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, HooksFileEditor, Journal, LockedState, StateFile,
    WriteError, is_installed_by_us, remove_file_and_empty_folders,
};

use crate::commands::install::{generated_files, path_setup};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::healing_status::{has_heal_hook, healer_binary, healer_folder};
use crate::commands::restore::undo::{RestoreResult, plugin_update_notices, restore_locked};

pub struct UninstallResult {
    /// The hosts from which something was removed.
    pub hosts: Vec<&'static dyn Host>,
    pub restored: RestoreResult,
}

/// The launcher stays, for sessions that are still open.
pub fn uninstall(here: &LocalContext) -> anyhow::Result<UninstallResult> {
    let store = LockedState::lock(&here.state)?;
    let mut journal = here.open_journal(&store)?;
    let (mut healers, found) = (StateFile::<HealStates>::read(&here.state)?, here.discover());
    for (_, inventory) in &found.hosts {
        here.set_healer(&mut healers.content, inventory, HealState::new(None, true));
    }
    let mut notices = Vec::from_iter(healers.save(&store)?);
    notices.extend(plugin_update_notices(&journal));
    let (mut hosts, mut refusals) = (Vec::new(), Vec::new());
    for (host, inventory) in &found.hosts {
        let files = Files::default();
        let mut refused = stage_uninstall(here, &files, *host, inventory, &journal);
        refused.extend(journal.commit(&store, &files.changes()));
        if refused.is_empty() {
            let folder = ConfigFolder::from_inventory(inventory, &files);
            journal
                .registrations
                .retain(|_, it| !folder.owns(&it.host, it.folder.as_deref()));
            journal
                .empty_folders
                .retain(|empty| !empty.starts_with(&folder.path));
            refused.extend(remove_healer(inventory));
        }
        hosts.extend((!files.changes().is_empty()).then_some(*host));
        refusals.extend(refused);
    }
    let is_installed_elsewhere = journal.registrations.keys().any(|path| path.exists())
        || LocalContext::open(None)?
            .discover()
            .hosts
            .iter()
            .any(|(_, inventory)| has_heal_hook(inventory));
    if !is_installed_elsewhere {
        refusals.extend(path_setup::remove_from_path(here, &store, &mut journal));
    }
    notices.extend(journal.save(&store)?);
    let mut restored = restore_locked(here, &store)?;
    restored.needs_state_folder |= is_installed_elsewhere || !refusals.is_empty();
    restored.refusals.extend(refusals);
    restored.notices.extend(notices);
    Ok(UninstallResult { hosts, restored })
}

fn stage_uninstall(
    here: &LocalContext,
    files: &Files,
    host: &dyn Host,
    inventory: &Inventory,
    journal: &Journal,
) -> Vec<WriteError> {
    let (lodging, folder) = (
        host.install_paths(inventory),
        ConfigFolder::from_inventory(inventory, files),
    );
    let recorded = journal
        .registrations
        .iter()
        .filter(|(_, it)| folder.owns(&it.host, it.folder.as_deref()));
    let recorded: Vec<_> = recorded.map(|(path, _)| path).collect();
    // With no record, any of the user's settings may be where an earlier version of the host took the hooks.
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us() && hook.file.hook_source.kind.is_settings())
        .map(|hook| &hook.document().path)
        .filter(|path| {
            **path == lodging.hooks_file
                || (recorded.is_empty() && path.starts_with(&inventory.config_dir))
        });
    let in_plugin = Some(&lodging.hooks_file).filter(|_| lodging.manifest.is_some());
    let paths: BTreeSet<PathBuf> = own
        .chain(recorded.iter().copied())
        .chain(in_plugin)
        .map(|path| files.real_path(path))
        .collect();
    let attempt = |path: &PathBuf| {
        let is_ours_alone = in_plugin.is_some_and(|own| files.real_path(own) == *path);
        let outcome = unregister(here, files, inventory, path, journal, is_ours_alone);
        outcome.err().map(|error| WriteError {
            path: path.clone(),
            cause: format!("{error:#}"),
        })
    };
    let refusals = paths
        .iter()
        .filter(|path| files.exists(path))
        .filter_map(attempt)
        .collect();
    generated_files::stage_removal(files, journal, &lodging, &inventory.config_dir);
    refusals
}

/// The old bytes where nobody has edited the file since, and otherwise hook by hook.
fn unregister(
    here: &LocalContext,
    files: &Files,
    inventory: &Inventory,
    path: &Path,
    journal: &Journal,
    is_ours_alone: bool,
) -> anyhow::Result<()> {
    let record = journal.registrations.get(path);
    let mut file = HooksFileEditor::open(files, inventory.host, path)?;
    let untouched = record.filter(|record| {
        file.original_bytes
            .as_ref()
            .is_some_and(|found| record.after.matches_bytes(found))
    });
    // A second install that followed an edit by the user has our first hooks in its `before`.
    if let Some(before) =
        untouched.and_then(|record| record.before.as_ref()?.load(&here.state).ok())
    {
        files.stage_bytes(path, before.to_vec());
        file = HooksFileEditor::open(files, inventory.host, path)?;
    }
    file.remove(&is_installed_by_us)?;
    let present = file.groups(&|_| true);
    let displaced = record.iter().flat_map(|record| &record.displaced);
    displaced
        .filter(|group| !present.contains(group))
        .try_for_each(|group| file.add(group))?;
    if file.is_blank() && (is_ours_alone || record.is_some_and(|record| record.before.is_none())) {
        files.stage_removal(
            path,
            journal.folder_to_keep(path, &files.real_path(&inventory.config_dir)),
        );
    } else {
        files.stage_bytes(path, file.bytes());
    }
    Ok(())
}

fn remove_healer(inventory: &Inventory) -> Option<WriteError> {
    let (folder, copy) = (healer_folder(inventory), healer_binary(inventory));
    let paths = [
        copy.with_added_extension("old"),
        copy,
        folder.join(".gitignore"),
        folder.join(hookwright_run::state::POINTER_FILE),
    ];
    let is_ours = paths[3].exists();
    paths.into_iter().filter(|_| is_ours).find_map(|path| {
        let cause = remove_file_and_empty_folders(&path, &inventory.config_dir)
            .err()?
            .to_string();
        Some(WriteError { path, cause })
    })
}
