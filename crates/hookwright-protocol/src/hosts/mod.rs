//! The list of hosts, each with its [`HostSpec`].

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;

use std::str::FromStr;

use crate::event::{Event, EventKind};
use crate::spec::HostSpec;
use crate::variable::{Meaning, Variable};

/// A coding agent that runs hooks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HostName {
    /// Assumed where nothing tells the host, since the others have copied its formats.
    #[default]
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

impl HostName {
    pub const ALL: [HostName; 5] = [
        HostName::Claude,
        HostName::Codex,
        HostName::Gemini,
        HostName::Copilot,
        HostName::Cursor,
    ];

    pub fn spec(self) -> &'static HostSpec {
        match self {
            HostName::Claude => &claude::SPEC,
            HostName::Codex => &codex::SPEC,
            HostName::Gemini => &gemini::SPEC,
            HostName::Copilot => &copilot::SPEC,
            HostName::Cursor => &cursor::SPEC,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.spec().name
    }

    pub fn is_measured(self) -> bool {
        self.spec().is_measured
    }

    /// For the verbs that run hooks or write entries, which would have to guess at any other host.
    pub fn require_measured(self) -> Result<HostName, UnmeasuredHost> {
        if self.is_measured() {
            Ok(self)
        } else {
            Err(UnmeasuredHost(self))
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "hookwright knows {} only from its documentation and source, so it neither runs nor writes hooks for it. It only checks them, and repairs their files",
    .0.spec().display_name
)]
pub struct UnmeasuredHost(HostName);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a host; the hosts are {hosts}", hosts = host_names())]
pub struct UnknownHost(String);

fn host_names() -> String {
    let names: Vec<_> = all_specs().map(|spec| spec.name).collect();
    names.join(", ")
}

impl FromStr for HostName {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<HostName, UnknownHost> {
        let found = HostName::ALL.iter().find(|host| host.as_str() == name);
        found.copied().ok_or_else(|| UnknownHost(name.to_owned()))
    }
}

pub fn all_specs() -> impl Iterator<Item = &'static HostSpec> {
    HostName::ALL.iter().map(|host| host.spec())
}

/// Every host's variables. A name that several hosts have comes once for each.
pub fn all_variables() -> impl Iterator<Item = &'static Variable> {
    all_specs().flat_map(|spec| spec.variables)
}

/// The names under which some host puts this into a hook's environment.
pub fn exported_names(meaning: Meaning) -> impl Iterator<Item = &'static str> {
    all_variables()
        .filter(move |variable| variable.meaning == meaning && variable.is_exported())
        .map(|variable| variable.name)
}

/// The event of this name, on the first host that has one. For code that cannot be sure of its host.
pub fn event_of_any_host(name: &str) -> Option<&'static Event> {
    all_specs().find_map(|spec| spec.event(name))
}

/// The kind of the event of this name, on which the hosts that have it agree.
pub fn event_kind(name: &str) -> EventKind {
    event_of_any_host(name).map_or(EventKind::Other, |event| event.kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_that_share_an_event_name_agree_on_its_kind() {
        for event in all_specs().flat_map(|spec| spec.events) {
            let first = event_of_any_host(event.name).unwrap();
            assert_eq!(event.kind, first.kind, "{}", event.name);
        }
    }

    /// Copilot CLI has forms of its own under Claude Code's names, and Cursor under Copilot CLI's.
    #[test]
    fn the_other_hosts_agree_on_its_refusal_too() {
        let hosts = HostName::ALL.into_iter();
        let others = hosts.filter(|host| ![HostName::Copilot, HostName::Cursor].contains(host));
        for event in others.flat_map(|host| host.spec().events) {
            if event.refusal_form.is_some() {
                let first = event_of_any_host(event.name).unwrap();
                assert_eq!(event.refusal_form, first.refusal_form, "{}", event.name);
            }
        }
    }

    #[test]
    fn an_unknown_host_is_told_the_known_ones() {
        let error = "vim".parse::<HostName>().unwrap_err().to_string();
        assert!(error.starts_with("`vim` is not a host; the hosts are claude, codex, gemini"));
    }
}
