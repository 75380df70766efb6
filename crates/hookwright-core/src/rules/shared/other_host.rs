//! The right names for a hook that was pasted into another host's settings.

use hookwright_protocol::translate::{self, WRITTEN_FOR};
use hookwright_protocol::{Event, EventKind};

use crate::hosts::{self, Host};

/// What `host` calls the event that `other` calls `name`.
pub fn same_event(host: &dyn Host, other: &dyn Host, name: &str) -> Option<&'static Event> {
    let event = other.event(name)?;
    let written = match other.name() {
        WRITTEN_FOR => Some(event),
        other => translate::event_written_as(other, name),
    };
    match (written, host.name()) {
        (Some(written), WRITTEN_FOR) => Some(written),
        (Some(written), host) if translate::is_supported(host) => {
            translate::event_on(host, written.name)
        }
        // Without a table, only the main event of each kind is sure to have a counterpart.
        _ => {
            let main = other.spec().event_of_kind(event.kind)?;
            let is_main = event.kind != EventKind::Other && main.name == name;
            host.spec().event_of_kind(event.kind).filter(|_| is_main)
        }
    }
}

/// What `host` calls the tool that `other` calls `name`.
pub fn same_tools(host: &dyn Host, other: &dyn Host, name: &str) -> Vec<&'static str> {
    let is_meant = |tool: &&&'static str| match other.name() {
        WRITTEN_FOR => **tool == name,
        other => translate::tools_on(other, tool).contains(&name),
    };
    let written = hosts::host(WRITTEN_FOR).tools().iter().filter(is_meant);
    let mut names: Vec<_> = match host.name() {
        WRITTEN_FOR => written.copied().collect(),
        host => written
            .flat_map(|tool| translate::tools_on(host, tool))
            .collect(),
    };
    if names.is_empty() && name == other.spec().tools.shell {
        names.push(host.spec().tools.shell);
    }
    names
}

/// A sentence to follow the right name, which alone would give the hook input that it cannot read.
pub fn pointer_to_port(host: &dyn Host, other: &dyn Host) -> Option<String> {
    (other.name() == WRITTEN_FOR && host.port_layout().is_some()).then(|| {
        format!(
            " Its input and answers differ too, so keep the hook in {}'s settings: `hookwright port {}` makes it run here.",
            other.display_name(),
            host.name().as_str()
        )
    })
}
