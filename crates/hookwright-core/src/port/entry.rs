//! A hook in the form in which another host takes it.

use std::rc::Rc;
use std::time::Duration;

use hookwright_protocol::keys::entry::{ASYNC, COMMAND, HOOKS, MATCHER, ON_FAILURE, TIMEOUT, TYPE};
use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{Event, HostName};
use serde_json::{Value, json};

use super::selector::Selector;
use crate::model::Hook;
use crate::repair::MatcherGroup;

pub struct PortedHook {
    /// The hook, and then its twins: Claude Code runs them as one.
    pub originals: Vec<Rc<Hook>>,
    pub host: HostName,
    pub event: &'static Event,
    pub wrapped: WrappedCommand,
    pub(super) selector: Selector,
    pub(super) timeout: Duration,
    pub(super) is_async: bool,
    /// Whether the entry itself asks the host to block when the hook fails.
    pub(super) blocks_on_failure: bool,
}

/// A hook that is not ported.
pub struct LeftOut {
    pub hook: Rc<Hook>,
    /// A clause that follows "because".
    pub reason: String,
    /// The other host runs it already.
    pub is_running: bool,
}

impl LeftOut {
    pub fn new(hook: &Rc<Hook>, reason: impl Into<String>) -> Self {
        Self {
            hook: hook.clone(),
            reason: reason.into(),
            is_running: false,
        }
    }
}

impl PortedHook {
    pub fn original(&self) -> &Rc<Hook> {
        &self.originals[0]
    }

    pub fn matcher(&self) -> Option<&str> {
        self.selector.matcher.as_deref()
    }

    /// Its item in the host's file. `fields` say what is started.
    pub fn to_group(&self, fields: Vec<(&'static str, Value)>) -> MatcherGroup {
        let mut handler = json!({TYPE: COMMAND});
        for (key, value) in fields {
            handler[key] = value;
        }
        let unit = self.host.spec().entry.timeout_unit;
        let count = self.timeout.as_millis().div_ceil(unit.as_millis());
        // A timer in JavaScript fires at once when it is given more than this.
        handler[TIMEOUT] = (count.clamp(1, i32::MAX as u128) as u64).into();
        if self.is_async {
            handler[ASYNC] = true.into();
        }
        if self.blocks_on_failure {
            handler[ON_FAILURE] = "block".into();
        }
        MatcherGroup {
            event: self.event.name.into(),
            group: match self.matcher() {
                Some(matcher) => json!({MATCHER: matcher, HOOKS: [handler]}),
                None => json!({HOOKS: [handler]}),
            },
        }
    }
}
