//! The names of events and tools as people type them, and the nearest right one for a wrong one.

use anyhow::{Result, bail};
use hookwright_core::hosts::runtime::EventKind;
use hookwright_core::hosts::{Event, HOSTS, Host, MatcherSubject};
use hookwright_protocol::keys;

pub fn closest_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> &'a str {
    let similarity = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase());
    names
        .into_iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .unwrap_or_default()
}

/// The event of this name, on the first of `hosts` that has it.
pub fn resolve_event(
    typed: &str,
    hosts: &[&'static dyn Host],
) -> Result<(&'static dyn Host, &'static Event)> {
    if let Some(found) = hosts
        .iter()
        .find_map(|host| Some((*host, host.event(typed)?)))
    {
        return Ok(found);
    }
    let events = || hosts.iter().flat_map(|host| host.events());
    let foreign_kind = HOSTS
        .iter()
        .find_map(|host| host.event(typed))
        .map(|event| event.kind);
    let same_kind =
        events().find(|event| Some(event.kind) == foreign_kind && event.kind != EventKind::Other);
    let nearest = same_kind.map_or_else(
        || closest_name(typed, events().map(|event| event.name)),
        |event| event.name,
    );
    let of_host = if let [host] = hosts {
        format!(" of {}", host.display_name())
    } else {
        String::new()
    };
    bail!("`{typed}` is not an event{of_host}; did you mean `{nearest}`?")
}

/// The host's own name for this tool. Without one, that of its shell.
pub fn resolve_tool(typed: Option<&str>, host: &dyn Host, event: &Event) -> Result<String> {
    let runtime = host.runtime();
    let Some(typed) = typed else {
        return Ok(runtime.samples().tools().next().unwrap_or_default().into());
    };
    if event.matcher_subject != MatcherSubject::Tool {
        bail!("{} is not about a tool, so it takes none", event.name);
    }
    if let Some(tool) = runtime
        .samples()
        .tools()
        .find(|tool| host.spec().aliases_of(tool).contains(&typed))
    {
        return Ok(tool.into());
    }
    if host.tools().contains(&typed) || typed.starts_with(keys::tool::MCP_PREFIX) {
        return Ok(typed.into());
    }
    let is_shell = HOSTS
        .iter()
        .any(|other| other.runtime().samples().tools().next() == Some(typed));
    let nearest = match runtime.samples().tools().next() {
        Some(shell) if is_shell => shell,
        _ => closest_name(typed, host.tools().iter().copied()),
    };
    bail!(
        "`{typed}` is not a tool of {}; did you mean `{}`? For a tool that hookwright does not know, set `{}` \
         in the payload.",
        host.display_name(),
        nearest,
        runtime.samples().tool_keys(event).name,
    )
}
