//! Keeps a hook's id when a repair changes the text from which that id is derived.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::model::{Hook, Inventory};

/// Maps the [base id](Hook::base_id) of each repaired hook to the one that it had as its author wrote it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StableIds(BTreeMap<String, String>);

impl StableIds {
    pub fn apply(&self, inventory: &mut Inventory) {
        if self.0.is_empty() {
            return;
        }
        let ids: Vec<_> = inventory
            .hooks
            .iter()
            .map(|hook| hook.qualify_id(self.original_base_id(inventory, hook)))
            .collect();
        for (hook, id) in inventory
            .hooks
            .iter_mut()
            .zip(ids)
            .filter(|(hook, id)| hook.id != *id)
        {
            Rc::make_mut(hook).id = id;
        }
    }

    /// The base id of the hook as its author wrote it.
    fn original_base_id(&self, inventory: &Inventory, hook: &Hook) -> String {
        let derived = hook.base_id();
        if let Some(first) = self.0.get(&derived) {
            return first.clone();
        }
        // It may have been repaired while its plugin went by another name.
        let first = inventory
            .former_id(&derived)
            .and_then(|former| self.0.get(&former));
        match first
            .map(|first| first.rsplitn(3, ':').collect::<Vec<_>>())
            .as_deref()
        {
            Some([hash, event, _]) => format!("{}:{event}:{hash}", hook.file.hook_source.name),
            _ => derived,
        }
    }

    /// The id that release 0.1 gave the hook.
    pub fn legacy_id(&self, inventory: &Inventory, hook: &Hook) -> String {
        let base_id = self.original_base_id(inventory, hook);
        inventory.former_id(&base_id).unwrap_or(base_id)
    }

    /// Gives the hooks of `after` the ids that they had one round of repairs ago.
    pub(super) fn carry_over(&mut self, before: &Inventory, after: &mut Inventory) {
        let mut files = HashMap::<_, (Vec<String>, Vec<String>)>::default();
        for hook in &before.hooks {
            files
                .entry(hook.document().path.as_os_str())
                .or_default()
                .0
                .push(self.original_base_id(before, hook));
        }
        for hook in &after.hooks {
            let (gone, new) = files.entry(hook.document().path.as_os_str()).or_default();
            let base_id = self.original_base_id(after, hook);
            match gone.iter().position(|id| *id == base_id) {
                Some(index) => {
                    gone.remove(index);
                }
                None => new.push(hook.base_id()),
            }
        }
        for (gone, new) in files
            .into_values()
            .filter(|(gone, new)| gone.len() == new.len())
        {
            self.0.extend(new.into_iter().zip(gone));
        }
        self.apply(after);
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(more.0.clone());
    }
}
