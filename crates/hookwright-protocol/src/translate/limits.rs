//! What a Claude Code hook may count on that another host cannot give it.

/// Something that a hook says or reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    /// Exit code 2, or a refusal in JSON.
    Refusal,
    /// `"permissionDecision": "ask"`
    Ask,
    /// The same in a run that has no user to ask.
    HeadlessAsk,
    /// An `allow`, which skips the permission prompt.
    Allow,
    /// `updatedInput`
    ChangedInput,
    /// `updatedInput` for a file of a patch.
    ChangedPatch,
    /// `additionalContext`
    Context,
    /// Context from more than one hook.
    ContextOfSeveralHooks,
    /// `"continue": false`
    EndTurn,
    /// A field of `hookSpecificOutput` that no other feature covers, such as `updatedMCPToolOutput`.
    OtherAnswer,
    /// The file that `transcript_path` names.
    Transcript,
    /// The file that `CLAUDE_ENV_FILE` names.
    EnvFile,
    /// The `file_path` of an edit.
    FilePath,
    /// When the event fires. It concerns every hook of that event.
    Occasion,
}

impl Feature {
    /// Code that has none of these texts does not use the feature. Empty where no text shows that.
    pub fn signs_in_code(self) -> &'static [&'static str] {
        match self {
            Self::Ask | Self::HeadlessAsk => &["\"ask", "'ask"],
            Self::Allow => &["allow", "approve"],
            Self::ChangedInput | Self::ChangedPatch => &["updatedInput"],
            Self::Context => &["additionalContext"],
            Self::EndTurn => &["\"continue", "'continue", "continue:", "stopReason"],
            Self::OtherAnswer => &[
                "updatedMCPToolOutput",
                "updatedToolOutput",
                "updatedPermissions",
                "sessionTitle",
                "watchPaths",
                "initialUserMessage",
            ],
            Self::Transcript => &["transcript_path"],
            Self::EnvFile => &["CLAUDE_ENV_FILE"],
            Self::FilePath => &["file_path"],
            Self::Refusal => &["exit 2", "exit(2)", "exitCode", "return 2", "block"],
            Self::ContextOfSeveralHooks | Self::Occasion => &[],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub feature: Feature,
    /// What happens instead, as a sentence about the host that goes on from its name.
    pub text: &'static str,
}

impl Limit {
    pub(super) const fn new(feature: Feature, text: &'static str) -> Self {
        Self { feature, text }
    }
}

pub(super) const TRANSCRIPT: Limit = Limit::new(
    Feature::Transcript,
    "keeps its transcript in a format of its own, which is not translated.",
);
pub(super) const ENV_FILE: Limit = Limit::new(
    Feature::EnvFile,
    "has no CLAUDE_ENV_FILE, so a hook cannot set variables for the agent's commands.",
);
pub(super) const OTHER_ANSWER: Limit = Limit::new(
    Feature::OtherAnswer,
    "takes only a decision, a changed input and context from a hook, and no other field of its answer.",
);
pub(super) const CHANGED_PATCH: Limit = Limit::new(
    Feature::ChangedPatch,
    "may edit by patch, which a hook cannot change: the patch is refused, and the model is told of the change.",
);
pub(super) const NO_ALLOW: Limit = Limit::new(
    Feature::Allow,
    "still asks for permission when a hook has allowed the call.",
);
pub(super) const NO_REFUSAL: Limit = Limit::new(Feature::Refusal, "lets no hook block this event.");
pub(super) const NO_END_OF_TURN: Limit = Limit::new(
    Feature::EndTurn,
    "lets no hook end the turn here: `\"continue\": false` refuses the call, and the agent goes on.",
);
pub(super) const NO_CHANGED_INPUT: Limit = Limit::new(
    Feature::ChangedInput,
    "lets no hook change a call here: the call is refused, and the model is told of the change.",
);
pub(super) const FAILED_COMMANDS_COME_HERE: Limit = Limit::new(
    Feature::Occasion,
    "also fires this event after a shell command that has failed.",
);
