//! What the user decided about one config folder's hooks, which outlasts the updates of its plugins.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Ids;
use crate::hook::{Hook, Inventory, Loading, Origin};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The ids of the hooks that are to stay off.
    pub disabled: BTreeSet<String>,
    /// The same from a journal of version 1, whose ids knew neither host nor condition.
    pub formerly_disabled: BTreeSet<String>,
    /// For each disabled hook, the ids that its owner had when it was last seen.
    neighbours: BTreeMap<String, BTreeSet<String>>,
    /// The repairs that `patch` has made in plugins, and `heal` may therefore make again.
    pub allowed: BTreeSet<String>,
}

impl Choices {
    pub(super) fn under_former_ids(disabled: BTreeSet<String>, allowed: BTreeSet<String>) -> Self {
        Self {
            formerly_disabled: disabled.clone(),
            disabled,
            allowed,
            ..Self::default()
        }
    }

    /// Carries choices that were made under former ids over to the hooks that had them.
    pub fn follow_ids(&mut self, inventory: &Inventory, ids: &Ids) {
        if self.formerly_disabled.is_empty() && self.allowed.is_empty() {
            return;
        }
        let pairs: Vec<_> = inventory
            .hooks
            .iter()
            .map(|hook| (ids.former(inventory, hook), hook))
            .collect();
        for (former, _) in pairs
            .iter()
            .filter(|(former, _)| self.formerly_disabled.contains(former))
        {
            self.disabled.remove(former);
        }
        for (former, hook) in &pairs {
            if self.formerly_disabled.contains(former) {
                self.disabled.insert(hook.id.clone());
            }
            if *former != hook.id {
                let ending = format!(" {former}");
                let own = self.allowed.iter().filter(|key| key.ends_with(&ending));
                let rules: Vec<_> = own
                    .filter_map(|key| key.split(' ').next())
                    .map(String::from)
                    .collect();
                let holder = &hook.source.holder.name;
                self.allowed.extend(
                    rules
                        .iter()
                        .map(|rule| format!("{rule} {holder} {}", hook.id)),
                );
            }
        }
    }

    /// Also settles the doubt about a disabled hook in whose place this one came.
    pub fn switch(&mut self, inventory: &Inventory, ids: &Ids, id: &str, is_disabled: bool) {
        let own = inventory.hooks.iter().find(|hook| hook.id == id);
        let successors = self.successors(inventory).into_iter();
        let mut over: Vec<_> = successors
            .filter(|(_, hook)| hook.id == id)
            .map(|(gone, _)| gone)
            .collect();
        over.push(id.to_owned());
        for id in &over {
            self.disabled.remove(id);
            self.formerly_disabled.remove(id);
            self.neighbours.remove(id);
        }
        match own {
            Some(_) if is_disabled => _ = self.disabled.insert(id.to_owned()),
            Some(hook) => _ = self.formerly_disabled.remove(&ids.former(inventory, hook)),
            None => {}
        }
    }

    pub fn note_neighbours(&mut self, inventory: &Inventory) {
        for hook in inventory
            .hooks
            .iter()
            .filter(|hook| self.disabled.contains(&hook.id))
        {
            let beside = inventory
                .hooks
                .iter()
                .filter(|other| other.source.holder.name == hook.source.holder.name);
            self.neighbours.insert(
                hook.id.clone(),
                beside.map(|other| other.id.clone()).collect(),
            );
        }
    }

    /// Each disabled id that no hook has, with the running hooks that its owner has gained since: those of its event,
    /// or else all. An update that changes a hook's command gives it a new id.
    pub fn successors<'a>(&self, inventory: &'a Inventory) -> Vec<(String, &'a Rc<Hook>)> {
        let mut found = Vec::new();
        for gone in self
            .disabled
            .iter()
            .filter(|id| !inventory.hooks.iter().any(|hook| hook.id == **id))
        {
            let known = self.neighbours.get(gone);
            let is_new = |hook: &&Rc<Hook>| {
                gone.starts_with(&format!("{}:", hook.source.holder.name))
                    && known.is_none_or(|known| !known.contains(&hook.id))
                    // Each project has its own hooks under these owners' names.
                    && !matches!(hook.source.holder.origin, Origin::Local | Origin::Project)
                    && hook.loading != Loading::Dormant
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
