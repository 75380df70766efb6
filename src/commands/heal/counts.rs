//! Counts one host's hooks after a heal, for its log line and its announcement.

use std::collections::HashSet;
use std::path::PathBuf;

use hookwright_core::repair::CheckedInventory;

use crate::commands::local_hooks::{HookState, hook_states};
use crate::commands::patch::result::PatchResult;

/// One host's hooks, not counting hookwright's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct HealCounts {
    pub checked: usize,
    pub repaired: usize,
    pub unresolved: usize,
}

impl HealCounts {
    pub fn new(patched: &PatchResult, checked: &CheckedInventory) -> Self {
        let host = checked.inventory.host;
        let hooks: Vec<_> = hook_states(checked)
            .filter(|(hook, _)| !hook.is_installed_by_us())
            .collect();
        let with_repair = patched
            .repaired
            .iter()
            .filter(|finding| !finding.repairs[0].only_silences)
            .filter_map(|finding| finding.hook.as_ref());
        let repaired: HashSet<_> = with_repair
            .chain(&patched.now_running)
            .filter(|hook| hook.host == host)
            .map(|hook| &hook.id)
            .collect();
        // A file that cannot be read counts as one, since nobody knows how many hooks it has.
        let is_unread =
            |file: &&PathBuf| !hooks.iter().any(|(hook, _)| hook.document().path == **file);
        let of_files = checked
            .findings
            .iter()
            .filter(|finding| finding.is_error() && finding.hook.is_none());
        let unread: HashSet<_> = of_files
            .map(|finding| &finding.location.file)
            .filter(is_unread)
            .collect();
        let failing = hooks
            .iter()
            .filter(|(_, state)| matches!(state, HookState::Broken | HookState::Off))
            .count();
        Self {
            checked: hooks.len(),
            repaired: repaired.len(),
            unresolved: failing + unread.len(),
        }
    }
}
