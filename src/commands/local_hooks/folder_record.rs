//! What the journal knows about one config folder's hooks, as they are found today.

use hookwright_core::hosts::HostContext;
use hookwright_core::model::{ConfigFault, ConfigFaultKind, Inventory};
use hookwright_core::repair::{
    ConfigFolder, FolderRecord, JournalFile, UserChoices, infer_wrapped_ids,
    wrapped_ids_from_journal,
};

use super::LocalContext;
use super::healing_status::healer_binary;

/// `site` has its hooks' lasting ids.
pub fn load_folder_record(
    here: &LocalContext,
    journal: &JournalFile,
    site: HostContext,
) -> FolderRecord {
    let folder = ConfigFolder::from_inventory(site.inventory, site.files);
    let known = journal.folder_record(&folder);
    let mut choices = known.map_or_else(UserChoices::default, |known| known.choices.clone());
    // With no record of the user's choices, the hooks that are off are all that tells of them.
    if known.is_none() {
        let off = site
            .inventory
            .hooks
            .iter()
            .filter(|hook| hook.is_switched_off());
        choices.disabled.extend(off.map(|hook| hook.id.clone()));
    }
    choices.migrate_legacy_ids(site.inventory, &journal.ids);
    let wrapped = wrapped_ids_from_journal(site, &here.state, journal, known);
    FolderRecord {
        folder,
        choices,
        wrapped,
        is_migrated: known.is_some_and(|known| known.is_migrated),
    }
}

/// Whether one of the user's own files cannot be read for its hooks.
pub fn has_unreadable_settings(inventory: &Inventory) -> bool {
    let is_unread = |defect: &ConfigFault| match &defect.file {
        Some(source) => source.document.root.is_none(),
        None => matches!(
            defect.kind,
            ConfigFaultKind::NotLoaded | ConfigFaultKind::InvalidJson
        ),
    };
    inventory
        .faults
        .iter()
        .any(|defect| defect.hook_source.plugin.is_none() && is_unread(defect))
}

/// The record as it is to be stored. Call it before the launcher is copied.
pub fn record_to_store(
    here: &LocalContext,
    journal: &JournalFile,
    site: HostContext,
    record: FolderRecord,
) -> FolderRecord {
    let is_listed = journal
        .folder_record(&record.folder)
        .is_some_and(|known| known.wrapped.is_some());
    if !is_listed && has_unreadable_settings(site.inventory) {
        return FolderRecord {
            wrapped: None,
            ..record
        };
    }
    let wrapped = record.wrapped.unwrap_or_else(|| {
        let has_copy =
            here.state.launcher_path().exists() || healer_binary(site.inventory).exists();
        infer_wrapped_ids(site, has_copy || journal.damage().is_some())
    });
    FolderRecord {
        wrapped: Some(wrapped),
        ..record
    }
}
