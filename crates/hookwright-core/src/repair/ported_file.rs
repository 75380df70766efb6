//! The entries that `port` writes into a host's file. Each names its original, so none needs a record to be found.

use std::collections::BTreeSet;

use hookwright_protocol::keys::entry::{HOOKS, PORT_DIGEST, PORTED_FROM};
use hookwright_syntax::document::Node;
use serde_json::{Value, json};

use super::content::sha256_hex;
use super::hooks_file_editor::{GroupPosition, HooksFileEditor, handlers};
use super::registration::MatcherGroup;

/// What an entry says of its own origin.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PortMark {
    /// The id of the original.
    pub original: String,
    /// Stands for the entry as it was written. While a fresh one would be the same, later repairs and edits stay.
    pub digest: String,
}

impl PortMark {
    /// Marks a group of one handler as the port of `original`.
    pub fn add_to(entry: &mut MatcherGroup, original: &str) -> Self {
        let mut digest = sha256_hex(format!("{}{}", entry.event, entry.group).as_bytes());
        digest.truncate(12);
        let handler = &mut entry.group[HOOKS][0];
        handler[PORTED_FROM] = original.into();
        handler[PORT_DIGEST] = digest.as_str().into();
        Self {
            original: original.into(),
            digest,
        }
    }

    pub fn read(handler: &Node) -> Option<Self> {
        Some(Self {
            original: handler.get_str(PORTED_FROM)?.into(),
            digest: handler.get_str(PORT_DIGEST).unwrap_or_default().into(),
        })
    }
}

/// A group without hooks. It keeps the groups after it in the positions under which their host has approved them.
fn placeholder() -> Value {
    json!({PORTED_FROM: "", HOOKS: []})
}

impl HooksFileEditor {
    pub fn port_marks(&self) -> Vec<PortMark> {
        let groups = self.positioned_groups();
        let handlers = groups.iter().flat_map(|(_, group)| handlers(group));
        handlers.filter_map(PortMark::read).collect()
    }

    /// Takes out the ported entries that are not `kept`, and puts `new` ones in. No group that is `approved` moves.
    pub fn update_ports(
        &mut self,
        kept: &BTreeSet<PortMark>,
        mut new: Vec<MatcherGroup>,
        approved: &BTreeSet<GroupPosition>,
    ) -> anyhow::Result<()> {
        let is_outdated = |node: &Node| PortMark::read(node).is_some_and(|it| !kept.contains(&it));
        let mut free = Vec::new();
        for (position, group) in self.positioned_groups() {
            let is_free = match handlers(group) {
                [] => group.to_json() == placeholder(),
                handlers => handlers.iter().all(is_outdated),
            };
            if is_free {
                free.push(position);
            }
        }
        let pinned: Vec<_> = approved.iter().filter(|it| !free.contains(it)).collect();
        let written: Vec<_> = new.iter().map(|it| it.group[HOOKS][0].clone()).collect();
        let mut unused = Vec::new();
        for position in &free {
            match new.iter().position(|entry| entry.event == position.0) {
                Some(index) => self.replace_group(position, &new.remove(index).group)?,
                None => unused.push(position),
            }
        }
        for position @ (event, index) in unused.into_iter().rev() {
            if pinned
                .iter()
                .any(|(other, later)| other == event && later > index)
            {
                self.replace_group(position, &placeholder())?;
            } else {
                self.remove_group(position)?;
            }
        }
        // An entry that is still left shares its group with a hook of the user's.
        self.remove(&|node| is_outdated(node) && !written.contains(&node.to_json()))?;
        new.iter().try_for_each(|entry| self.add(entry))
    }
}
