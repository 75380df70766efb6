//! A hook: a declaration as one host loads it.

use std::ops::Deref;
use std::rc::Rc;

use hookwright_protocol::keys::entry;
use hookwright_protocol::wrapped::OnFailure;
use hookwright_protocol::{Event, EventKind, HostName};
use sha2::{Digest, Sha256};

use super::command::{BuiltInHook, HookCommand, Wrapper};
use super::declaration::Declaration;
use super::handler::Handler;

/// The binding of a declaration to one host. A declaration that several hosts load has one for each.
#[derive(Debug, Clone)]
pub struct Hook {
    /// `OWNER:EVENT:HASH`, which survives a repair, a reordering and a plugin update. No two hosts share one.
    pub id: String,
    pub host: HostName,
    pub declaration: Rc<Declaration>,
    /// What the host makes of the entry.
    pub handler: Handler,
    /// `None` for the handler types that start no process.
    pub command: Option<HookCommand>,
    pub load_state: LoadState,
    pub approval: Approval,
}

/// Whether the host loads a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoadState {
    Loaded,
    /// A fault in its file or its entry keeps the host from loading it.
    Rejected,
    /// Somebody chose that it should not run: a disabled plugin, hooks switched off, a replaced event.
    Disabled,
}

/// Whether the user has let a hook run, on a host that asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    NotNeeded,
    Given,
    Missing,
    /// It was given to the hook that then stood in this position, which was different.
    HookChanged,
    /// It was given before some file of the hook's plugin changed.
    PluginChanged,
    /// The plugin holds a link or an unreadable file, so the host cannot tell whether it has changed.
    Unapprovable,
    /// The host does not look at this project's hooks.
    UntrustedProject,
    /// The record of approvals cannot be read.
    Unknown,
}

impl Approval {
    /// `None` where no approval is asked for.
    pub fn as_str(self) -> Option<&'static str> {
        Some(match self {
            Self::NotNeeded => return None,
            Self::Given => "given",
            Self::Missing => "missing",
            Self::HookChanged | Self::PluginChanged => "changed",
            Self::Unapprovable => "impossible",
            Self::UntrustedProject => "untrusted-project",
            Self::Unknown => "unknown",
        })
    }
}

/// A hook gives access to its declaration's fields, as a pointer to it would.
impl Deref for Hook {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.declaration
    }
}

impl Hook {
    /// The fields that [`Self::summary`] holds for a hook that starts no process.
    pub const SUMMARY_KEYS: [&str; 4] = [entry::URL, entry::SERVER, entry::TOOL, entry::PROMPT];

    /// `None` if its host has no event of the name that is written.
    pub fn known_event(&self) -> Option<&'static Event> {
        self.host.spec().event(&self.event)
    }

    pub fn event_kind(&self) -> EventKind {
        self.known_event()
            .map_or(EventKind::Other, |event| event.kind)
    }

    pub fn is_async(&self) -> bool {
        self.handler.is_async
    }

    /// Whether its failure must block. At the end of a turn it must not, or the turn would never end.
    pub fn fails_closed(&self) -> bool {
        // The launcher hides from the host that the hook could not start, unless it is told to block.
        let is_passed = self
            .wrapper()
            .is_some_and(|wrapper| wrapper.wrapped.options.on_failure == OnFailure::Pass);
        (self.host_fails_closed() && !is_passed)
            || (self.handler.blocks_on_failure && self.event_kind() != EventKind::Stop)
    }

    /// Whether its host takes any failure at its event for a refusal, without being asked to.
    pub fn host_fails_closed(&self) -> bool {
        self.known_event()
            .is_some_and(|event| event.blocks_on_failure)
    }

    pub fn wrapper(&self) -> Option<&Wrapper> {
        self.command.as_ref()?.wrapper.as_ref()
    }

    pub fn tracer(&self) -> Option<&Wrapper> {
        self.command.as_ref()?.tracer.as_deref()
    }

    /// The launcher that the host starts, if it starts one.
    pub fn outer_wrapper(&self) -> Option<&Wrapper> {
        self.command.as_ref()?.outer_wrapper()
    }

    /// Whether the launcher translates between it and its host.
    pub fn is_translated(&self) -> bool {
        self.wrapper().is_some_and(|wrapper| {
            wrapper
                .wrapped
                .options
                .written_for
                .is_some_and(|host| host != self.host)
        })
    }

    pub fn is_intercepted(&self) -> bool {
        self.command
            .as_ref()
            .is_some_and(|command| command.is_intercepted)
    }

    pub fn built_in(&self) -> Option<BuiltInHook> {
        self.command.as_ref()?.built_in()
    }

    /// Whether `hookwright install` registered it.
    pub fn is_installed_by_us(&self) -> bool {
        self.command.as_ref().is_some_and(is_written_by_install)
    }

    pub fn is_switched_off(&self) -> bool {
        self.wrapper()
            .is_some_and(|wrapper| wrapper.wrapped.options.off)
    }

    /// What the hook does, in one text: the author's command, or a URL, tool or prompt.
    pub fn summary(&self) -> String {
        match &self.command {
            Some(command) => command.original.to_text(),
            None => {
                let fields = Self::SUMMARY_KEYS.map(|key| self.entry.get_str(key));
                fields.into_iter().flatten().collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// The id of the hook as its file has it now. After a text repair the journal knows the first one.
    pub fn derive_id(&self) -> String {
        self.qualify_id(self.base_id())
    }

    /// The id that its matcher and command alone give. Release 0.1 had no other.
    pub fn base_id(&self) -> String {
        let summary = self.summary();
        let mut parts = vec![self.matcher_text(), &summary];
        let dropped_args = self.command.iter().flat_map(|it| &it.dropped_args);
        parts.extend(dropped_args.map(String::as_str));
        let hash = short_hash(&parts);
        [self.file.hook_source.name.as_str(), &self.event, &hash].join(":")
    }

    /// Whether this is its id, or the one that release 0.1 derived for it.
    pub fn has_id(&self, id: &str) -> bool {
        self.id == id || self.base_id() == id
    }

    /// Tells it from the hooks of other hosts, and those with other conditions, that have the same plain id.
    pub fn qualify_id(&self, plain: String) -> String {
        let condition = self.condition().unwrap_or_default();
        match plain.rsplit_once(':') {
            Some((start, hash)) if self.host != HostName::default() || !condition.is_empty() => {
                format!(
                    "{start}:{}",
                    short_hash(&[hash, self.host.as_str(), condition])
                )
            }
            _ => plain,
        }
    }
}

fn short_hash(parts: &[&str]) -> String {
    let hash = Sha256::digest(parts.join("\0"));
    format!(
        "{:08x}",
        u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
    )
}

/// Whether it is, word for word, one of the calls that `hookwright install` registers.
pub fn is_written_by_install(command: &HookCommand) -> bool {
    if command.wrapper.is_some() || !command.built_in().is_some_and(|own| own.is_installed()) {
        return false;
    }
    let args = command.built_in_args().unwrap_or_default();
    matches!(
        args.iter().map(String::as_str).collect::<Vec<_>>()[..],
        ["heal", "--announce" | "--changed-only", "--from", _]
            | ["guard", "stop", "--host", _]
            | ["guard", "stop", "--host", _, "--observe"]
    )
}
