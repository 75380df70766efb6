//! Tells which host a hooks file is written for, when no manifest says so.

use std::path::Path;

use hookwright_protocol::keys::entry::{HOOKS, MATCHER};
use hookwright_protocol::{HostName, all_specs};
use hookwright_syntax::document::{Document, Node};

use super::flat_file::{self, has_marker_word, is_flat_host};
use super::layouts::layouts;
use crate::hosts::HOSTS;
use crate::hosts::package_layout::PackageLayout;

const VS_CODE: &str = "VS Code";
/// The keys under which VS Code takes a command for one system.
const VS_CODE_KEYS: [&str; 2] = ["windows", "osx"];

/// Other agents with hooks, by the word for them in a path.
const OTHER_AGENTS: [(&str, &str); 12] = [
    ("vscode", VS_CODE),
    ("windsurf", "Windsurf"),
    ("qoder", "Qoder"),
    ("qwen", "Qwen Code"),
    ("grok", "Grok"),
    ("kiro", "Kiro"),
    ("factory", "Factory"),
    ("opencode", "OpenCode"),
    ("codebuddy", "CodeBuddy"),
    ("mastracode", "Mastra Code"),
    ("zcode", "ZCode"),
    ("antigravity", "Antigravity"),
];

pub(super) enum DetectedHost {
    Hosts(Vec<HostName>),
    OtherAgent(&'static str),
}

/// Whether a file declares an agent's hooks, and not those of git or of a package manager.
pub(super) fn declares_hooks(document: &Document) -> bool {
    let Some(root) = &document.root else {
        return false;
    };
    let is_handler = |node: &Node| {
        let mut keys = all_specs().flat_map(|spec| spec.entry.command_keys);
        node.get(HOOKS).is_some() || keys.any(|key| node.get(key).is_some())
    };
    let has_handlers = |node: &Node| node.one_or_many().iter().any(is_handler);
    let is_event = |key: &str| HOSTS.iter().any(|host| host.event(key).is_some());
    let is_event_in_any_case = |key: &str| {
        HOSTS
            .iter()
            .flat_map(|host| host.events())
            .any(|event| event.name.eq_ignore_ascii_case(key))
    };
    match root.get(HOOKS) {
        Some(hooks) if hooks.is_array() => hooks.items().iter().any(|hook| {
            let event = hook
                .get_str("event")
                .or_else(|| hook.get(MATCHER)?.get_str("event"));
            event.is_some_and(is_event)
        }),
        Some(hooks) => hooks.members().iter().any(|member| {
            has_handlers(&member.node)
                && (is_event_in_any_case(&member.key) || other_agent(document).is_some())
        }),
        None => root
            .members()
            .iter()
            .any(|member| is_event(&member.key) && has_handlers(&member.node)),
    }
}

/// The file's own name counts first, then a host's folder that holds it, then what it says, then the names of the
/// two folders above it.
pub(super) fn detect(document: &Document) -> DetectedHost {
    let hosts_named_in = |words: &[String]| {
        hosts_where(|layout| words.iter().any(|word| word == layout.host.as_str()))
    };
    let by_file_name = hosts_named_in(&name_words(document.path.file_name()));
    if !by_file_name.is_empty() {
        return DetectedHost::Hosts(by_file_name);
    }
    if let Some(folder) = document.path.parent()
        && let Some(layout) = layouts().find(|layout| folder.ends_with(layout.config_dir_name()))
    {
        return DetectedHost::Hosts(vec![layout.host]);
    }
    if let Some(agent) = other_agent(document) {
        return DetectedHost::OtherAgent(agent);
    }
    let by_folder = hosts_named_in(&folder_words(&document.path));
    if let Some(host) = flat_file::host_of(document, &by_folder) {
        return DetectedHost::Hosts(vec![host]);
    }
    let has_key = |entry: &Node| VS_CODE_KEYS.iter().any(|key| entry.get_str(key).is_some());
    if flat_file::entries(document).any(has_key) {
        return DetectedHost::OtherAgent(VS_CODE);
    }
    let by_content = hosts_where(|layout| {
        !is_flat_host(layout.host.spec()) && has_host_markers(layout, document)
    });
    if !by_content.is_empty() {
        return DetectedHost::Hosts(by_content);
    }
    // A folder that is named after several hosts says nothing of this file.
    if by_folder.len() == 1 {
        return DetectedHost::Hosts(by_folder);
    }
    DetectedHost::Hosts(vec![HostName::default()])
}

fn hosts_where(is_wanted: impl Fn(&PackageLayout) -> bool) -> Vec<HostName> {
    layouts()
        .filter(|layout| is_wanted(layout))
        .map(|layout| layout.host)
        .collect()
}

/// Whether the file has a word that no other host has, or an event that no other host with such files has.
pub(super) fn has_host_markers(layout: &PackageLayout, document: &Document) -> bool {
    let own = layout.host.spec();
    let is_exclusive_event = |event: &str| {
        all_specs()
            .filter(|spec| is_flat_host(own) || !is_flat_host(spec))
            .all(|spec| spec.event(event).is_some() == (spec.name == own.name))
    };
    let events = document.get(HOOKS).map_or(&[][..], Node::members);
    events.iter().any(|event| is_exclusive_event(&event.key)) || has_marker_word(layout, document)
}

fn other_agent(document: &Document) -> Option<&'static str> {
    let file_words = name_words(document.path.file_name());
    let folders = folder_words(&document.path);
    let has_decisive_word = layouts()
        .flat_map(|layout| layout.decisive_words)
        .any(|word| document.text.contains(word));
    let is_named_in_path = |(word, _): &&(&str, &str)| {
        let has = |words: &[String]| words.iter().any(|other| other == word);
        let in_own_folder = document
            .path
            .ancestors()
            .take(3)
            .any(|folder| folder.ends_with(format!(".{word}")));
        has(&file_words) || in_own_folder || (has(&folders) && !has_decisive_word)
    };
    let named = OTHER_AGENTS.iter().find(is_named_in_path);
    named.map(|(_, display_name)| *display_name)
}

/// The name of the agent that one of these words stands for.
pub(super) fn agent_display_name(words: &[String]) -> &'static str {
    let known = OTHER_AGENTS
        .iter()
        .find(|(word, _)| words.iter().any(|other| other == word));
    known.map_or("another agent", |(_, display_name)| display_name)
}

pub(super) fn name_words(name: Option<&std::ffi::OsStr>) -> Vec<String> {
    let name = name.unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(|c: char| !c.is_alphanumeric())
        .map(String::from)
        .collect()
}

fn folder_words(file: &Path) -> Vec<String> {
    file.ancestors()
        .skip(1)
        .take(2)
        .flat_map(|folder| name_words(folder.file_name()))
        .collect()
}
