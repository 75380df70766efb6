//! The state of one hook, and what that state rests on.

use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::model::{Hook, LoadState};
use hookwright_core::repair::CheckedInventory;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HookState {
    /// Nothing is known to be wrong. Only [`Evidence::Seen`] shows that it works.
    NoFaultFound,
    Broken,
    /// It does not run, and the launcher keeps it from failing noisily.
    Off,
    /// Somebody chose that it should not run.
    Disabled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// A recorded run shows that it works, or that it fails.
    Seen,
    /// All its code was read.
    Read,
    /// Some of its code could not be read, or it has none.
    Unread,
}

impl HookState {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoFaultFound => "works",
            Self::Broken => "broken",
            Self::Off => "off",
            Self::Disabled => "disabled",
        }
    }
}

impl Evidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Read => "read",
            Self::Unread => "unread",
        }
    }
}

/// The state of each hook by the rules alone.
pub fn hook_states(checked: &CheckedInventory) -> impl Iterator<Item = (&Rc<Hook>, HookState)> {
    let mut worst = HashMap::default();
    for finding in checked.findings.iter().filter(|finding| finding.is_error()) {
        // A finding counts against its hook or, if it has none, against its file.
        let key = match &finding.hook {
            Some(hook) => (Some(Rc::as_ptr(hook)), None),
            None => (None, Some(finding.location.file.as_os_str())),
        };
        let (state, spans) = worst.entry(key).or_insert((HookState::Broken, Vec::new()));
        *state = (*state).max(if finding.is_silenced {
            HookState::Off
        } else {
            HookState::Broken
        });
        spans.push(&finding.location.span);
    }
    checked.inventory.hooks.iter().map(move |hook| {
        // A fault of the file counts against the hook in whose entry it stands.
        let in_file = worst
            .get(&(None, Some(hook.document().path.as_os_str())))
            .map_or(&[][..], |(_, spans)| spans);
        let has_faulty_entry = in_file
            .iter()
            .any(|span| hook.entry.span.contains(&span.start));
        let state = match (hook.load_state, worst.get(&(Some(Rc::as_ptr(hook)), None))) {
            (LoadState::Disabled, _) => HookState::Disabled,
            (LoadState::Rejected, _) => HookState::Broken,
            (_, Some((state, _))) => *state,
            _ if has_faulty_entry => HookState::Broken,
            _ if hook.is_switched_off() => HookState::Disabled,
            _ if checked.inventory.loads_only_elsewhere(hook) => HookState::Disabled,
            _ => HookState::NoFaultFound,
        };
        (hook, state)
    })
}
