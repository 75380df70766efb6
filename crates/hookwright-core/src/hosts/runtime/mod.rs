//! What a host does when an event happens: the payload that it builds, the hooks that it chooses, how it starts
//! them, and what it makes of their answers. `tests/hosts/conformance/` holds each host's part to the real program.

mod answer;
mod output;
mod samples;
mod session_dirs;

use std::time::Duration;

use hookwright_run::process::ProcessSpec;
use serde_json::Value;

use super::Event;
use crate::model::{Hook, HookCommand};

pub use answer::{Answer, HookExit, Verdict};
pub(super) use output::{FieldType, check_fields, diagnose_unparsed_json};
pub use samples::{SamplePayloads, merge};
pub(super) use session_dirs::substitute_variables;
pub use session_dirs::{SESSION_ID, SessionDirs, append_quoted_args};

pub trait HostRuntime: Sync {
    fn samples(&self) -> &'static SamplePayloads;

    /// The payload as hooks read it.
    fn serialize_payload(&self, payload: &Value) -> String {
        payload.to_string()
    }

    /// The other names by which a matcher finds a tool.
    fn tool_aliases(&self, _tool: &str) -> Vec<&'static str> {
        Vec::new()
    }

    /// Why a hook whose matcher matches is not started all the same.
    fn skip_reason(&self, _hook: &Hook, _payload: &Value, _scene: &SessionDirs) -> Option<String> {
        None
    }

    /// What it adds to a hook's environment.
    fn variables(&self, hook: Option<&Hook>, scene: &SessionDirs) -> Vec<(String, String)>;

    /// The process for a hook, with `args` after its own. The error says why the host starts nothing.
    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        scene: &SessionDirs,
    ) -> Result<ProcessSpec, String>;

    fn run_limits(&self, hook: &Hook) -> RunLimits;

    /// What it makes of one hook's run.
    fn interpret(&self, event: &Event, terms: &RunLimits, ended: &HookExit<'_>) -> Answer;

    /// Changes the payload for the next hook, where hooks run in turn.
    fn update_payload(&self, _answer: &Answer, _payload: &mut Value) {}
}

/// The terms on which a host runs one hook.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunLimits {
    pub time_limit: Duration,
    /// How long after its exit the host waits for its streams to close. `None` is until the time limit.
    pub linger: Option<Duration>,
    /// It runs in the background, and decides nothing.
    pub is_async: bool,
    /// Its failure blocks.
    pub fails_closed: bool,
    /// All hooks of the event run one after another.
    pub is_sequential: bool,
}

impl RunLimits {
    /// The limit that the entry's `timeout` gives in `unit`s, or else `default` seconds.
    pub(super) fn from_timeout(hook: &Hook, unit: Duration, default: f64) -> Self {
        let declared = hook
            .handler
            .get("timeout")
            .and_then(|node| node.as_number());
        let seconds = declared.map_or(default, |count| count.max(0.0) * unit.as_secs_f64());
        Self {
            time_limit: Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            ..Self::default()
        }
    }

    /// Adds `async` and `onFailure`, which Claude Code and Codex spell alike.
    pub(super) fn with_async_and_on_failure(self, hook: &Hook) -> Self {
        let is_async = hook.handler.get("async").and_then(|node| node.as_bool()) == Some(true);
        Self {
            is_async,
            fails_closed: hook.handler.get_str("onFailure") == Some("block"),
            ..self
        }
    }
}

/// The point of a session at which an event happens, whatever its host calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    SessionStart,
    Prompt,
    BeforeTool,
    Permission,
    AfterTool,
    Stop,
    Other,
}

impl Event {
    pub fn kind(&self) -> EventKind {
        match self.name {
            "SessionStart" | "SubagentStart" => EventKind::SessionStart,
            "UserPromptSubmit" | "UserPromptExpansion" | "BeforeAgent" => EventKind::Prompt,
            "PreToolUse" | "BeforeTool" => EventKind::BeforeTool,
            "PermissionRequest" => EventKind::Permission,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => EventKind::AfterTool,
            "Stop" | "SubagentStop" | "AfterAgent" => EventKind::Stop,
            _ => EventKind::Other,
        }
    }
}
