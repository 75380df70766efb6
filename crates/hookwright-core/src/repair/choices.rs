//! What the user decided about one config folder's hooks, which outlasts the updates of its plugins.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::ids::StableIds;
use crate::model::{Hook, Inventory, LoadState, SourceKind};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UserChoices {
    /// The ids of the hooks that are to stay off.
    pub disabled: BTreeSet<String>,
    /// The same from a journal of version 1, whose ids knew neither host nor condition.
    pub formerly_disabled: BTreeSet<String>,
    /// For each disabled hook, the ids that its owner had when it was last seen.
    neighbours: BTreeMap<String, BTreeSet<String>>,
    /// The repairs that `patch` has made in plugins, and `heal` may therefore make again.
    pub allowed: BTreeSet<String>,
}

impl UserChoices {
    pub(super) fn from_legacy_ids(disabled: BTreeSet<String>, allowed: BTreeSet<String>) -> Self {
        Self {
            formerly_disabled: disabled.clone(),
            disabled,
            allowed,
            ..Self::default()
        }
    }

    /// Carries choices that were made under former ids over to the hooks that had them.
    pub fn migrate_legacy_ids(&mut self, inventory: &Inventory, ids: &StableIds) {
        if self.formerly_disabled.is_empty() && self.allowed.is_empty() {
            return;
        }
        let pairs: Vec<_> = inventory
            .hooks
            .iter()
            .map(|hook| (ids.legacy_id(inventory, hook), hook))
            .collect();
        for (legacy_id, _) in pairs
            .iter()
            .filter(|(legacy_id, _)| self.formerly_disabled.contains(legacy_id))
        {
            self.disabled.remove(legacy_id);
        }
        for (legacy_id, hook) in &pairs {
            if self.formerly_disabled.contains(legacy_id) {
                self.disabled.insert(hook.id.clone());
            }
            if *legacy_id != hook.id {
                let ending = format!(" {legacy_id}");
                let own = self.allowed.iter().filter(|key| key.ends_with(&ending));
                let rules: Vec<_> = own
                    .filter_map(|key| key.split(' ').next())
                    .map(String::from)
                    .collect();
                let hook_source = &hook.file.hook_source.name;
                self.allowed.extend(
                    rules
                        .iter()
                        .map(|rule| format!("{rule} {hook_source} {}", hook.id)),
                );
            }
        }
    }

    /// Records that the hook is to be off or on. Also forgets each disabled hook that this one may have replaced.
    pub fn set_disabled(
        &mut self,
        inventory: &Inventory,
        ids: &StableIds,
        id: &str,
        is_disabled: bool,
    ) {
        let successors = self.possible_replacements(inventory).into_iter();
        let mut forgotten: Vec<_> = successors
            .filter(|(_, hook)| hook.id == id)
            .map(|(gone, _)| gone)
            .collect();
        forgotten.push(id.to_owned());
        for id in &forgotten {
            self.disabled.remove(id);
            self.formerly_disabled.remove(id);
            self.neighbours.remove(id);
        }
        if let Some(hook) = inventory.hooks.iter().find(|hook| hook.id == id) {
            if is_disabled {
                self.disabled.insert(id.to_owned());
            } else {
                self.formerly_disabled
                    .remove(&ids.legacy_id(inventory, hook));
            }
        }
    }

    /// Notes which hooks stand beside each disabled one, so that a replacement for it can be told from them.
    pub fn record_sibling_hooks(&mut self, inventory: &Inventory) {
        for hook in inventory
            .hooks
            .iter()
            .filter(|hook| self.disabled.contains(&hook.id))
        {
            let beside = inventory
                .hooks
                .iter()
                .filter(|other| other.file.hook_source.name == hook.file.hook_source.name);
            self.neighbours.insert(
                hook.id.clone(),
                beside.map(|other| other.id.clone()).collect(),
            );
        }
    }

    /// Each disabled id that no hook has, with the running hooks that its owner has gained since: those of its event,
    /// or else all. An update that changes a hook's command gives it a new id.
    pub fn possible_replacements<'a>(
        &self,
        inventory: &'a Inventory,
    ) -> Vec<(String, &'a Rc<Hook>)> {
        let mut found = Vec::new();
        for gone in self
            .disabled
            .iter()
            .filter(|id| !inventory.hooks.iter().any(|hook| hook.id == **id))
        {
            let known = self.neighbours.get(gone);
            let is_new = |hook: &&Rc<Hook>| {
                gone.starts_with(&format!("{}:", hook.file.hook_source.name))
                    && known.is_none_or(|known| !known.contains(&hook.id))
                    // Each project has its own hooks under these owners' names.
                    && !matches!(hook.file.hook_source.kind, SourceKind::Local | SourceKind::Project)
                    && hook.load_state != LoadState::Disabled
                    && !self.disabled.contains(&hook.id)
                    && !hook.is_switched_off()
                    && !hook.is_installed_by_us()
            };
            let event = gone.rsplit(':').nth(1).unwrap_or_default();
            let (of_event, others): (Vec<_>, Vec<_>) = inventory
                .hooks
                .iter()
                .filter(is_new)
                .partition(|hook| hook.event.eq_ignore_ascii_case(event));
            let hooks = if of_event.is_empty() && known.is_some() {
                others
            } else {
                of_event
            };
            found.extend(hooks.into_iter().map(|hook| (gone.clone(), hook)));
        }
        found
    }

    /// Forgets all but the disabled ids that `stays_off` picks, and returns the others.
    pub fn reset(&mut self, stays_off: impl Fn(&String) -> bool) -> Vec<String> {
        let enabled = self.disabled.extract_if(.., |id| !stays_off(id)).collect();
        self.neighbours.retain(|id, _| self.disabled.contains(id));
        self.formerly_disabled
            .retain(|id| self.disabled.contains(id));
        self.allowed.clear();
        enabled
    }
}
