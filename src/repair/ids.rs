//! Keeps a hook's id when a repair changes the text from which that id is derived.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::hook::Inventory;

/// From the id that a repaired hook's text gives, to the one that its author's gave.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ids(BTreeMap<String, String>);

impl Ids {
    pub fn apply(&self, inventory: &mut Inventory) {
        for hook in &mut inventory.hooks {
            if let Some(first) = self.0.get(&hook.id) {
                Rc::make_mut(hook).id.clone_from(first);
            }
        }
    }

    /// Gives the hooks of `after` the ids that they had one round of repairs ago.
    pub(super) fn follow(&mut self, before: &Inventory, after: &mut Inventory) {
        self.apply(after);
        let mut files = HashMap::<_, (Vec<&String>, Vec<&String>)>::default();
        for hook in &before.hooks {
            files.entry(hook.document().path.as_os_str()).or_default().0.push(&hook.id);
        }
        for hook in &after.hooks {
            let (gone, new) = files.entry(hook.document().path.as_os_str()).or_default();
            match gone.iter().position(|id| **id == hook.id) {
                Some(at) => _ = gone.remove(at),
                None => new.push(&hook.id),
            }
        }
        for (gone, new) in files.into_values().filter(|(gone, new)| gone.len() == new.len()) {
            self.0.extend(new.into_iter().cloned().zip(gone.into_iter().cloned()));
        }
        self.apply(after);
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(more.0.clone());
    }
}
