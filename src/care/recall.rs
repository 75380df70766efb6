//! What the journal knows about one config folder's hooks, as they are found today.

use super::Here;
use super::healing::healer_copy;
use crate::hook::{Defect, DefectKind, Inventory};
use crate::host::Site;
use crate::repair::{
    Choices, ConfigFolder, FolderRecord, JournalFile, wrapped_before_journal, wrapped_by_journal,
};

/// `site` has its hooks' lasting ids.
pub(super) fn recall(here: &Here, journal: &JournalFile, site: Site) -> FolderRecord {
    let folder = ConfigFolder::of(site.inventory, site.files);
    let known = journal.of_folder(&folder);
    let mut choices = known.map_or_else(Choices::default, |known| known.choices.clone());
    // With no record of the user's choices, the hooks that are off are all that tells of them.
    if known.is_none() {
        let off = site
            .inventory
            .hooks
            .iter()
            .filter(|hook| hook.is_switched_off());
        choices.disabled.extend(off.map(|hook| hook.id.clone()));
    }
    choices.follow_ids(site.inventory, &journal.ids);
    let wrapped = wrapped_by_journal(site, &here.state, journal, known);
    FolderRecord {
        folder,
        choices,
        wrapped,
        is_migrated: known.is_some_and(|known| known.is_migrated),
    }
}

/// Whether one of the user's own files cannot be read for its hooks.
pub(super) fn hides_hooks(inventory: &Inventory) -> bool {
    let is_unread = |defect: &Defect| match &defect.source {
        Some(source) => source.document.root.is_none(),
        None => matches!(defect.kind, DefectKind::Unread | DefectKind::InvalidJson),
    };
    inventory
        .defects
        .iter()
        .any(|defect| defect.holder.plugin.is_none() && is_unread(defect))
}

/// The record as it is to be stored. Call it before the launcher is copied.
pub(super) fn completed(
    here: &Here,
    journal: &JournalFile,
    site: Site,
    record: FolderRecord,
) -> FolderRecord {
    let is_listed = journal
        .of_folder(&record.folder)
        .is_some_and(|known| known.wrapped.is_some());
    if !is_listed && hides_hooks(site.inventory) {
        return FolderRecord {
            wrapped: None,
            ..record
        };
    }
    let wrapped = record.wrapped.unwrap_or_else(|| {
        let has_copy = here.state.launcher().exists() || healer_copy(site.inventory).exists();
        wrapped_before_journal(site, has_copy || journal.damage().is_some())
    });
    FolderRecord {
        wrapped: Some(wrapped),
        ..record
    }
}
