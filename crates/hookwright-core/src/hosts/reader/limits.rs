//! Limits on the hooks and faults that are read. Each holds copies of its names, so their number bounds the memory.

use hookwright_protocol::keys::entry;
use hookwright_syntax::document::{Document, Node, NodeValue};

use crate::model::{HookSource, Inventory};

/// For one plugin or settings file. The largest real ones have under 100.
const MAX_ENTRIES: usize = 1_000;
/// Hooks and faults, for one host.
const MAX_TOTAL: usize = 3_000;
const MAX_NAME: usize = 500;
const MAX_MATCHER: usize = 8 << 10;
/// The repeated keys of one object that are reported.
pub(super) const MAX_DUPLICATE_KEYS: usize = 5;

const TOO_MANY_IN_ALL: &str = "3,000 hooks and faults have been read already";

/// Why a file is past the limits, if it is.
pub(super) fn check_file(
    inventory: &Inventory,
    hook_source: &HookSource,
    document: &Document,
) -> Option<&'static str> {
    let keys = document
        .root
        .as_ref()
        .map_or(0, |root| root.members().len());
    let declared = document
        .get(entry::HOOKS)
        .map_or(&[][..], Node::one_or_many);
    let declared: usize = declared.iter().map(|node| 1 + node.members().len()).sum();
    if inventory.hooks.len() + inventory.faults.len() >= MAX_TOTAL {
        Some(TOO_MANY_IN_ALL)
    } else if hook_source.name.len() > MAX_NAME {
        Some("the name of its plugin is longer than 500 bytes")
    } else if keys > MAX_ENTRIES || declared > MAX_ENTRIES {
        Some("it has more than 1,000 keys or events")
    } else {
        None
    }
}

/// Why a map of events is past the limits, if it is.
pub(super) fn check_events(
    inventory: &Inventory,
    hook_source: &HookSource,
    events: &Node,
) -> Option<&'static str> {
    let earlier = inventory
        .hooks
        .iter()
        .rev()
        .take_while(|hook| hook.file.hook_source.name == hook_source.name);
    if inventory.hooks.len() + inventory.faults.len() >= MAX_TOTAL {
        Some(TOO_MANY_IN_ALL)
    } else if earlier.count() + count_entries(events) > MAX_ENTRIES {
        Some("there are more than 1,000 hooks and groups here")
    } else if has_long_name(events) {
        Some("a key is longer than 500 bytes, or a matcher than 8 KB")
    } else {
        None
    }
}

/// The events, groups and handlers at or below a node.
fn count_entries(node: &Node) -> usize {
    let nested = node
        .members()
        .iter()
        .filter(|member| member.key == entry::HOOKS || node.get(entry::COMMAND).is_none());
    let children = nested
        .map(|member| &member.node)
        .filter(|node| !matches!(node.value, NodeValue::String(_)));
    // No handler has nearly as many keys, so these are events.
    if node.members().len() > MAX_ENTRIES {
        return node.members().len();
    }
    node.items().len()
        + children
            .chain(node.items())
            .map(|inner| count_entries(inner) + usize::from(!node.is_array() && !inner.is_array()))
            .sum::<usize>()
}

fn has_long_name(node: &Node) -> bool {
    node.get(entry::MATCHER)
        .is_some_and(|matcher| matcher.span.len() > MAX_MATCHER)
        || node
            .members()
            .iter()
            .any(|member| member.key.len() > MAX_NAME || has_long_name(&member.node))
        || node.items().iter().any(has_long_name)
}
