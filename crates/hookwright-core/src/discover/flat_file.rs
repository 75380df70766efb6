//! Tells apart the hosts whose files list handlers with no groups around them. They share many names of events.

use hookwright_protocol::keys::entry::{HOOKS, MATCHER};
use hookwright_protocol::{HostName, HostSpec, Nesting, all_specs};
use hookwright_syntax::document::{Document, Member, Node};

use super::layouts::layouts;
use crate::hosts::package_layout::PackageLayout;

pub(super) fn is_flat_host(spec: &HostSpec) -> bool {
    spec.entry.nesting != Nesting::Grouped
}

fn events(document: &Document) -> &[Member] {
    document.get(HOOKS).map_or(&[], Node::members)
}

pub(super) fn entries(document: &Document) -> impl Iterator<Item = &Node> {
    events(document).iter().flat_map(|event| event.node.items())
}

/// The host that a file without groups is written for. `None` if it may as well be another host's, written wrongly.
/// `named` are the hosts that its path names.
pub(super) fn host_of(document: &Document, named: &[HostName]) -> Option<HostName> {
    if entries(document).any(|entry| entry.get(HOOKS).is_some()) {
        return None;
    }
    let candidates = || layouts().filter(|layout| is_flat_host(layout.host.spec()));
    let has_version = document.get("version").and_then(Node::as_number).is_some();
    let is_camel_case = |event: &Member| event.key.starts_with(char::is_lowercase);
    let is_flat_format = (has_version && events(document).iter().all(is_camel_case))
        || events(document)
            .iter()
            .any(|it| is_event_of_flat_hosts(&it.key))
        || candidates().any(|layout| has_own_command_key(layout.host.spec(), document));
    if !is_flat_format {
        return None;
    }
    // Each test outweighs those after it. Where none decides, the host with the fewest ways to give a command wins,
    // since files for the others mostly use their own.
    let best = candidates().max_by_key(|layout| {
        let spec = layout.host.spec();
        let known = events(document)
            .iter()
            .filter(|it| spec.event(&it.key).is_some());
        (
            has_own_command_key(spec, document),
            known.count(),
            named.contains(&layout.host),
            has_marker_word(layout, document),
            names_tool(spec, document),
            std::cmp::Reverse(spec.entry.command_keys.len()),
        )
    });
    best.map(|layout| layout.host)
}

/// Whether it is an event, and not just the name of a grouped host's event with other capitals.
fn is_event_of_flat_hosts(name: &str) -> bool {
    let mut grouped = all_specs()
        .filter(|spec| !is_flat_host(spec))
        .flat_map(|spec| spec.events);
    all_specs().any(|spec| spec.event(name).is_some())
        && !grouped.any(|event| event.name.eq_ignore_ascii_case(name))
}

/// Whether an entry gives its command as text under a key that the other flat hosts lack.
fn has_own_command_key(spec: &HostSpec, document: &Document) -> bool {
    let is_own = |key: &&&str| {
        let mut others = all_specs().filter(|it| is_flat_host(it) && it.name != spec.name);
        others.all(|other| !other.entry.command_keys.contains(key))
    };
    let mut keys = spec.entry.command_keys.iter().filter(is_own);
    keys.any(|key| entries(document).any(|entry| entry.get_str(key).is_some()))
}

pub(super) fn has_marker_word(layout: &PackageLayout, document: &Document) -> bool {
    let mut words = layout
        .plugin_root_placeholders
        .iter()
        .chain(layout.marker_words);
    words.any(|word| document.text.contains(word))
}

fn names_tool(spec: &HostSpec, document: &Document) -> bool {
    let matchers = entries(document).filter_map(|entry| entry.get_str(MATCHER));
    matchers
        .flat_map(|matcher| matcher.split('|'))
        .any(|name| spec.tools.names.contains(&name))
}
