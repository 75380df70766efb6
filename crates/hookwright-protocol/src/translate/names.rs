//! Another host's names for Claude Code's events and tools, for writing a hook's entry there.

use super::hosts::translation;
use super::limits::{ENV_FILE, Limit, OTHER_ANSWER, TRANSCRIPT};
use super::tool_call::{EDIT, MCP_PREFIX, WRITE};
use crate::{Event, HostName};

/// Whether Claude Code's hooks can be translated for this host.
pub fn is_supported(host: HostName) -> bool {
    translation(host).is_some()
}

/// The host's event for one of Claude Code's.
pub fn event_on(host: HostName, event: &str) -> Option<&'static Event> {
    let events = translation(host)?.events;
    let (_, own) = events.iter().find(|(name, _)| *name == event)?;
    host.spec().event(own)
}

/// The names by which the host's matcher finds the calls that a hook is given as this tool of Claude Code's.
pub fn tools_on(host: HostName, tool: &str) -> Vec<&'static str> {
    let Some(translation) = translation(host) else {
        return Vec::new();
    };
    let tool = current_tool_name(tool);
    let mappings = translation.tools.iter().filter(|it| it.name == tool);
    let mut names: Vec<_> = mappings.map(|mapping| mapping.host_names[0]).collect();
    if [EDIT, WRITE].contains(&tool)
        && let Some(patch) = translation.patch_tools.first()
        && !names.contains(patch)
    {
        names.push(patch);
    }
    names
}

/// The tool for which a name is an alias on Claude Code, or else the name itself.
pub(super) fn current_tool_name(name: &str) -> &str {
    let aliases = super::WRITTEN_FOR.spec().tools.aliases;
    let found = aliases.iter().find(|(alias, _)| *alias == name);
    found.map_or(name, |(_, tool)| tool)
}

/// The host's names for a source of a session, such as `startup`.
pub fn sources_on(host: HostName, source: &str) -> Vec<&'static str> {
    let sources = translation(host).map_or(&[][..], |translation| translation.sources);
    let matching = sources.iter().filter(|(name, _)| *name == source);
    matching.map(|(_, own)| *own).collect()
}

/// For one alternative of a matcher that starts with `mcp__`, a regex for the whole names of the same tools on the host.
pub fn mcp_pattern_on(host: HostName, pattern: &str) -> Option<String> {
    let rest = pattern.trim_start_matches('^').strip_prefix(MCP_PREFIX)?;
    let is_name = rest
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    // Claude Code compares a name as a whole, and lets a regex match any part.
    let rest = match rest.strip_suffix('$') {
        Some(anchored) => anchored.to_owned(),
        None if rest.ends_with(".*") || (is_name && rest.trim_end_matches('_').contains("__")) => {
            rest.to_owned()
        }
        None => format!("{rest}.*"),
    };
    Some((translation(host)?.mcp_pattern)(&rest))
}

/// What a hook on this event of Claude Code's may say or read that the host cannot express.
pub fn limits(host: HostName, event: &str) -> Vec<Limit> {
    let Some(translation) = translation(host) else {
        return Vec::new();
    };
    let rows = translation.limits.iter();
    let own = rows.filter(|(events, _)| events.contains(&event));
    let mut limits: Vec<_> = own.map(|(_, limit)| *limit).collect();
    limits.extend([OTHER_ANSWER, TRANSCRIPT]);
    if event == "SessionStart" {
        limits.push(ENV_FILE);
    }
    limits
}

/// Claude Code's event for one of the host's.
pub fn event_written_as(host: HostName, event: &str) -> Option<&'static Event> {
    let mut events = translation(host)?.events.iter();
    let (name, _) = events.find(|(_, own)| *own == event)?;
    super::WRITTEN_FOR.spec().event(name)
}

/// The host's name for a field of this tool's input, where it is not Claude Code's.
pub fn field_on(host: HostName, tool: &str, field: &str) -> Option<&'static str> {
    let mapping = translation(host)?.tools.iter().find(|it| it.name == tool)?;
    let (_, own) = mapping.fields.iter().find(|(name, _)| *name == field)?;
    Some(own)
}

/// The host's own name for the tool that edits files by patch.
pub fn patch_tool(host: HostName) -> Option<&'static str> {
    translation(host)?.patch_tools.last().copied()
}
