//! What the journal knows about one config folder's hooks, as they are found today.

use hookwright_core::hosts::HostContext;
use hookwright_core::model::{ConfigFault, ConfigFaultKind, Inventory};
use hookwright_core::repair::{
    ConfigFolder, FolderRecord, JournalFile, UserChoices, infer_wrapped_ids,
    wrapped_ids_from_journal,
};

use super::binary_copies::healer_binary;
use super::context::LocalContext;

/// The record of the host's config folder. The hooks of `context` must already have their stable ids.
pub fn load_folder_record(
    local: &LocalContext,
    journal: &JournalFile,
    context: HostContext,
) -> FolderRecord {
    let folder = ConfigFolder::from_inventory(context.inventory, context.files);
    let known = journal.folder_record(&folder);
    let mut choices = known.map_or_else(UserChoices::default, |known| known.choices.clone());
    // With no record of the user's choices, the hooks that are off are all that tells of them.
    if known.is_none() {
        let off = context
            .inventory
            .hooks
            .iter()
            .filter(|hook| hook.is_switched_off());
        choices.disabled.extend(off.map(|hook| hook.id.clone()));
    }
    choices.migrate_legacy_ids(context.inventory, &journal.ids);
    let wrapped = wrapped_ids_from_journal(context, &local.state, journal, known);
    FolderRecord {
        folder,
        choices,
        wrapped,
        is_migrated: known.is_some_and(|known| known.is_migrated),
    }
}

/// Whether one of the user's own files cannot be read for its hooks.
pub fn has_unreadable_settings(inventory: &Inventory) -> bool {
    let is_unread = |fault: &ConfigFault| match &fault.file {
        Some(source) => source.document.root.is_none(),
        None => matches!(
            fault.kind,
            ConfigFaultKind::NotLoaded | ConfigFaultKind::InvalidJson
        ),
    };
    inventory
        .faults
        .iter()
        .any(|fault| fault.hook_source.plugin.is_none() && is_unread(fault))
}

/// The record as it is to be stored. Call it before the launcher is copied.
pub fn record_to_store(
    local: &LocalContext,
    journal: &JournalFile,
    context: HostContext,
    record: FolderRecord,
) -> FolderRecord {
    let is_listed = journal
        .folder_record(&record.folder)
        .is_some_and(|known| known.wrapped.is_some());
    if !is_listed && has_unreadable_settings(context.inventory) {
        return FolderRecord {
            wrapped: None,
            ..record
        };
    }
    let wrapped = record.wrapped.unwrap_or_else(|| {
        let has_copy =
            local.state.launcher_path().exists() || healer_binary(context.inventory).exists();
        infer_wrapped_ids(context, has_copy || journal.damage().is_some())
    });
    FolderRecord {
        wrapped: Some(wrapped),
        ..record
    }
}
