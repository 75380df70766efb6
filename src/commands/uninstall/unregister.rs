//! `uninstall`: take out what `install` put in, and undo the repairs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_core::fs::Files;
use hookwright_core::hosts::{Host, HostWriter};
use hookwright_core::model::Inventory;
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, HooksFileEditor, Journal, LockedState, StateFile,
    WriteError, is_installed_by_us, remove_file_and_empty_folders,
};

use crate::commands::install::{generated_files, path_setup};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::binary_copies::{healer_binary, healer_folder};
use crate::commands::local_hooks::healing_status::has_heal_hook;
use crate::commands::restore::undo::{RestoreResult, plugin_update_notices, restore_locked};

pub struct UninstallResult {
    /// The hosts from which something was removed.
    pub hosts: Vec<&'static dyn Host>,
    pub restored: RestoreResult,
}

/// Removes hookwright's hooks and undoes its repairs. The launcher stays, for sessions that are still open.
pub fn uninstall(local: &LocalContext) -> anyhow::Result<UninstallResult> {
    let locked = LockedState::lock(&local.state)?;
    let mut journal = local.open_journal(&locked)?;
    let mut heal_states = StateFile::<HealStates>::read(&local.state)?;
    let found = local.discover();
    for (_, inventory) in &found.hosts {
        local.set_heal_state(
            &mut heal_states.content,
            &local.config_folder(inventory),
            HealState::new(None, true),
        );
    }
    let mut notices = Vec::from_iter(heal_states.save(&locked)?);
    notices.extend(plugin_update_notices(&journal));
    let mut hosts = Vec::new();
    let mut write_errors = Vec::new();
    for (host, inventory) in &found.hosts {
        let Some(writer) = host.writer() else {
            continue;
        };
        let files = Files::default();
        let mut refused = stage_uninstall(local, &files, writer, inventory, &journal);
        refused.extend(journal.commit(&locked, &files.changes()));
        if refused.is_empty() {
            let folder = ConfigFolder::from_inventory(inventory, &files);
            journal.registrations.retain(|_, registration| {
                !folder.owns(&registration.host, registration.folder.as_deref())
            });
            journal
                .empty_folders
                .retain(|empty| !empty.starts_with(&folder.path));
            refused.extend(remove_healer(inventory));
        }
        if !files.changes().is_empty() {
            hosts.push(*host);
        }
        write_errors.extend(refused);
    }
    let is_installed_elsewhere = journal.registrations.keys().any(|path| path.exists())
        || LocalContext::open(None)?
            .discover()
            .hosts
            .iter()
            .any(|(_, inventory)| has_heal_hook(inventory));
    if !is_installed_elsewhere {
        write_errors.extend(path_setup::remove_from_path(local, &locked, &mut journal));
    }
    notices.extend(journal.save(&locked)?);
    let mut restored = restore_locked(local, &locked)?;
    restored.needs_state_folder |= is_installed_elsewhere || !write_errors.is_empty();
    restored.write_errors.extend(write_errors);
    restored.notices.extend(notices);
    Ok(UninstallResult { hosts, restored })
}

fn stage_uninstall(
    local: &LocalContext,
    files: &Files,
    writer: &dyn HostWriter,
    inventory: &Inventory,
    journal: &Journal,
) -> Vec<WriteError> {
    let install_paths = writer.install_paths(inventory);
    let folder = ConfigFolder::from_inventory(inventory, files);
    let recorded = journal.registrations.iter().filter(|(_, registration)| {
        folder.owns(&registration.host, registration.folder.as_deref())
    });
    let recorded: Vec<_> = recorded.map(|(path, _)| path).collect();
    // With no record, any of the user's settings may be where an earlier version of the host took the hooks.
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us() && hook.file.hook_source.kind.is_settings())
        .map(|hook| &hook.document().path)
        .filter(|path| {
            **path == install_paths.hooks_file
                || (recorded.is_empty() && path.starts_with(&inventory.config_dir))
        });
    let in_plugin = install_paths
        .manifest
        .is_some()
        .then_some(&install_paths.hooks_file);
    let paths: BTreeSet<PathBuf> = own
        .chain(recorded.iter().copied())
        .chain(in_plugin)
        .map(|path| files.real_path(path))
        .collect();
    let attempt = |path: &PathBuf| {
        let is_ours_alone = in_plugin.is_some_and(|own| files.real_path(own) == *path);
        let outcome = unregister(local, files, inventory, path, journal, is_ours_alone);
        outcome.err().map(|error| WriteError {
            path: path.clone(),
            cause: format!("{error:#}"),
        })
    };
    let write_errors = paths
        .iter()
        .filter(|path| files.exists(path))
        .filter_map(attempt)
        .collect();
    generated_files::stage_removal(files, journal, &install_paths, &inventory.config_dir);
    write_errors
}

/// Takes hookwright's hooks out of a file: by its old bytes where nobody has edited it since, and otherwise one by one.
fn unregister(
    local: &LocalContext,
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
        untouched.and_then(|record| record.before.as_ref()?.load(&local.state).ok())
    {
        files.stage_bytes(path, before.to_vec());
        file = HooksFileEditor::open(files, inventory.host, path)?;
    }
    file.remove(&is_installed_by_us)?;
    let present = file.groups(&|_| true);
    let displaced = record.iter().flat_map(|record| &record.displaced);
    for group in displaced.filter(|group| !present.contains(group)) {
        file.add(group)?;
    }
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
    let folder = healer_folder(inventory);
    let pointer = folder.join(hookwright_run::state::POINTER_FILE);
    // Without the pointer file, the folder is not one that `install` made.
    if !pointer.exists() {
        return None;
    }
    let healer = healer_binary(inventory);
    let paths = [
        healer.with_added_extension("old"),
        healer,
        folder.join(".gitignore"),
        pointer,
    ];
    paths.into_iter().find_map(|path| {
        let cause = remove_file_and_empty_folders(&path, &inventory.config_dir)
            .err()?
            .to_string();
        Some(WriteError { path, cause })
    })
}
