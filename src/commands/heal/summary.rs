//! Sums up a heal, for its log line and its announcement.

use std::collections::HashSet;
use std::path::PathBuf;

use hookwright_core::model::{Approval, Hook, LoadState};
use hookwright_core::repair::CheckedInventory;
use hookwright_core::rules;
use serde::{Deserialize, Serialize};

use crate::commands::local_hooks::{HookState, hook_states};
use crate::commands::patch::result::PatchResult;

#[derive(Debug, Serialize, Deserialize)]
pub struct HealSummary {
    /// By the name of each host that was found.
    pub hosts: Vec<(String, HealCounts)>,
    /// The ids of the hooks that had an error before, and have none now.
    pub now_running: Vec<String>,
    /// Whether an error is left that `patch` would repair.
    pub can_patch_more: bool,
    pub notices: Vec<String>,
}

impl HealSummary {
    pub fn new(patched: &PatchResult) -> Self {
        let status = &patched.status;
        let mut notices = status.notices.clone();
        for error in &patched.write_errors {
            notices.push(format!(
                "cannot write {}: {}.",
                error.path.display(),
                error.cause
            ));
        }
        for finding in status.findings() {
            if finding.rule.id == rules::DISABLED_HOOK.id {
                notices.push(format!("{} {}.", finding.message, finding.advice));
            }
        }
        let hosts = status.hosts.iter().map(|(host, checked)| {
            (
                host.name().as_str().into(),
                HealCounts::new(patched, checked),
            )
        });
        Self {
            hosts: hosts.collect(),
            now_running: patched
                .now_running
                .iter()
                .map(|hook| hook.id.clone())
                .collect(),
            can_patch_more: status
                .findings()
                .any(|finding| finding.is_error() && !finding.repairs.is_empty()),
            notices,
        }
    }

    /// One of the counts, over all hosts.
    pub fn total(&self, count: fn(&HealCounts) -> usize) -> usize {
        self.hosts.iter().map(|(_, counts)| count(counts)).sum()
    }
}

/// One host's hooks. Only `unapproved` counts hookwright's own.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct HealCounts {
    pub checked: usize,
    pub repaired: usize,
    pub unresolved: usize,
    pub unapproved: usize,
}

impl HealCounts {
    fn new(patched: &PatchResult, checked: &CheckedInventory) -> Self {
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
            unapproved: checked
                .inventory
                .hooks
                .iter()
                .filter(|hook| waits_for_approval(hook))
                .count(),
        }
    }
}

fn waits_for_approval(hook: &Hook) -> bool {
    hook.load_state == LoadState::Loaded
        && matches!(
            hook.approval,
            Approval::Missing | Approval::HookChanged | Approval::PluginChanged
        )
}
