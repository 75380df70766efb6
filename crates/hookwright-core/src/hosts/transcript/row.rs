//! What a row of a transcript means, whichever host wrote it.

use std::path::PathBuf;

use jiff::Timestamp;

/// Stands for the name in a record that is known to be of some hook that the host waited for.
pub const UNNAMED: &str = "(not named)";
/// Ends the message of a failed run that printed none of its own.
pub const NO_MESSAGE: &str = "with no message";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TranscriptRow {
    pub time: Option<Timestamp>,
    /// Whether the row is a subagent's.
    pub is_sidechain: bool,
    pub kind: RowKind,
    pub hooks: Vec<RecordedRun>,
    /// The agent's folder. Read only from rows with `hooks`, or by [`super::RowReader::with_activity`].
    pub working_dir: Option<PathBuf>,
    /// Read only by [`super::RowReader::with_activity`].
    pub activity: Vec<Activity>,
}

/// Something that makes the host run hooks, or tells that it has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Activity {
    UserPrompt,
    /// A turn that the user did not type as a prompt, such as a slash command.
    HostCommand,
    CallStarted {
        id: String,
        tool: String,
    },
    CallSucceeded {
        id: String,
    },
    /// The hooks of this event have run, and none has failed.
    HooksPassed(&'static str),
}

/// The moments that a transcript shows even where every hook was silent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OccasionKind {
    NewSession,
    Prompt,
    ToolCall,
    /// An event that the host records by itself, under this name.
    Event(&'static str),
}

/// A row's part in the conversation.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum RowKind {
    /// A turn begins.
    Prompt,
    /// A message of the model, or some blocks of one.
    Reply(Reply),
    /// The model has finished a response. On Codex an empty one leaves nothing else.
    ResponseEnded,
    ToolResult,
    /// The host itself asks the model to try again.
    HostRetry(RetryReason),
    /// A hook kept the turn from ending.
    StopBlocked,
    /// The Stop hooks have run. The row's `hooks` are all of them, also those that had a row of their own.
    StopHooksRan,
    /// The user, or the host for a reason of its own, broke off.
    Interrupt,
    ApiError,
    /// The host's mark that the turn is over. Not every turn has one.
    TurnEnded,
    /// Bookkeeping.
    #[default]
    Other,
    /// A type of row that no host is known to write.
    Unknown,
}

/// Why the host asks again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RetryReason {
    /// The response had no visible output. One with no blocks at all leaves no row of its own.
    Empty,
    /// The response announced a tool call and held none.
    Malformed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    /// Shared by the rows of one message.
    pub id: Option<String>,
    /// The text blocks, with a line feed between them.
    pub text: String,
    pub has_call: bool,
    /// Thinking, an image, or content of an unknown shape.
    pub has_other_content: bool,
    pub stop_reason: Option<String>,
}

impl Reply {
    /// Whether the two are rows of one message. Tool results can lie between such rows.
    pub fn is_same_message(&self, other: &Self) -> bool {
        self.id.is_some() && self.id == other.id
    }

    /// Adds a later row of the same message.
    pub fn merge(&mut self, later: Self) {
        self.add_text(later.text);
        self.has_call |= later.has_call;
        self.has_other_content |= later.has_other_content;
        self.stop_reason = later.stop_reason.or(self.stop_reason.take());
    }

    pub fn add_text(&mut self, text: String) {
        if self.text.is_empty() {
            self.text = text;
        } else if !text.is_empty() {
            self.text.extend(["\n", &text]);
        }
    }

    pub fn has_text(&self) -> bool {
        !self.text.trim_start().is_empty()
    }

    /// Whether the model stopped of its own accord: it did not refuse, run out of tokens or wait for a tool.
    pub fn ends_turn(&self) -> bool {
        self.stop_reason
            .as_deref()
            .is_none_or(|reason| reason == "end_turn")
    }

    /// Whether the model stopped in order to have a tool run.
    pub fn awaits_tool(&self) -> bool {
        self.stop_reason.as_deref() == Some("tool_use")
    }

    /// Whether this whole message is an empty turn.
    pub fn is_empty(&self) -> bool {
        self.ends_turn() && !self.has_text() && !self.has_call && !self.has_other_content
    }
}

/// A host's record of one run of a hook.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RecordedRun {
    pub event: String,
    /// What the host calls the hook: see [`super::TranscriptFormat::matches_recorded_name`].
    pub name: String,
    /// Named only when the hook exited with 2.
    pub plugin: Option<String>,
    pub outcome: RunOutcome,
    pub milliseconds: Option<u32>,
    pub exit_code: Option<i32>,
    /// What the host said of the run, or else the hook's stderr.
    pub message: String,
    /// After exit code 0, what the hook had to say: its message for the user, or its plain stdout.
    pub output: String,
    /// What the matcher was compared with, such as the tool's name. Empty if that is not recorded.
    pub subject: String,
    /// The same for all hooks that ran side by side. Empty if that is not recorded.
    pub occasion_id: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunOutcome {
    #[default]
    Succeeded,
    /// By a verdict or by exit code 2, which a hook can also give by accident.
    Blocked,
    Failed,
    /// The host refused its output, or took its verdict for plain text.
    BadOutput,
    TimedOut,
}

/// Why a line is no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowError {
    Blank,
    /// Torn, not UTF-8, or not a JSON object.
    Damaged,
    TooLong,
}

impl From<RowKind> for TranscriptRow {
    fn from(kind: RowKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}
