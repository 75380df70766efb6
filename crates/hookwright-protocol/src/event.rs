//! The events at which a host runs hooks.

/// One of a host's events.
#[derive(Debug)]
pub struct Event {
    pub name: &'static str,
    pub kind: EventKind,
    pub matcher_subject: MatcherSubject,
    /// Whether a hook can stop what is about to happen.
    pub can_block: bool,
    /// Whether exit code 2 does that. Where it does not, only a decision in JSON does.
    pub blocks_on_exit_2: bool,
    /// Whether a hook that fails, or cannot start, blocks like one that refuses.
    pub blocks_on_failure: bool,
    /// How a hook refuses in JSON. `None` where no such answer is known to work.
    pub refusal_form: Option<RefusalForm>,
}

impl Event {
    /// An event that hooks can only watch.
    pub(crate) const fn new(
        name: &'static str,
        kind: EventKind,
        matcher_subject: MatcherSubject,
    ) -> Self {
        Self {
            name,
            kind,
            matcher_subject,
            can_block: false,
            blocks_on_exit_2: false,
            blocks_on_failure: false,
            refusal_form: None,
        }
    }

    pub(crate) const fn blocked_by_exit_2(self) -> Self {
        Self {
            can_block: true,
            blocks_on_exit_2: true,
            ..self
        }
    }

    pub(crate) const fn blocked_by_json(self, form: RefusalForm) -> Self {
        Self {
            can_block: true,
            refusal_form: Some(form),
            ..self
        }
    }

    pub(crate) const fn failing_closed(self) -> Self {
        Self {
            blocks_on_failure: true,
            ..self
        }
    }

    /// An event that both exit code 2 and JSON of this form block.
    pub(crate) const fn blockable(self, form: RefusalForm) -> Self {
        self.blocked_by_exit_2().blocked_by_json(form)
    }
}

/// The point of a session at which an event happens, whatever its host calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// A session or a subagent starts.
    SessionStart,
    Prompt,
    BeforeTool,
    /// The host is about to ask the user whether a tool may run.
    Permission,
    AfterTool,
    /// A turn ends. To block it makes the model go on.
    Stop,
    Other,
}

/// What an event's matcher is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatcherSubject {
    Tool,
    OneOf(&'static [&'static str]),
    /// A name from no fixed list.
    AnyName,
    /// The matcher is ignored.
    None,
}

/// The shapes of JSON with which a hook refuses. [`crate::answer`] writes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefusalForm {
    /// `"decision": "block"`
    Block,
    /// `"decision": "deny"`
    Deny,
    /// `"permissionDecision": "deny"`, inside `hookSpecificOutput`.
    PermissionDecision,
    /// `"decision": {"behavior": "deny"}`, inside `hookSpecificOutput`.
    DenyBehavior,
    /// `"permissionDecision": "deny"`
    TopLevelPermissionDecision,
    /// `"behavior": "deny"`
    TopLevelBehavior,
    /// `"permission": "deny"`
    Permission,
}
