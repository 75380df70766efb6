//! What a host does when an event happens: the payload that it builds, the hooks that it chooses, how it starts
//! them, and what it makes of their answers. `tests/hosts/conformance/` holds each host's part to the real program.

mod answer;
mod output;
mod samples;
mod scene;

use std::time::Duration;

pub use answer::{Answer, Ended, Verdict};
use hookwright_run::machine::process::Start;
pub(super) use output::{Field, check_fields, lost_decision};
pub use samples::{Samples, merge};
pub(super) use scene::paste;
pub use scene::{SESSION, Scene, with_args};
use serde_json::Value;

use super::Event;
use crate::hook::{Command, Hook};

pub trait Conduct: Sync {
    fn samples(&self) -> &'static Samples;

    /// The payload as hooks read it.
    fn stdin(&self, payload: &Value) -> String {
        payload.to_string()
    }

    /// The other names by which a matcher finds a tool.
    fn aliases(&self, _tool: &str) -> Vec<&'static str> {
        Vec::new()
    }

    /// Why a hook whose matcher matches is not started all the same.
    fn declines(&self, _hook: &Hook, _payload: &Value, _scene: &Scene) -> Option<String> {
        None
    }

    /// What it adds to a hook's environment.
    fn variables(&self, hook: Option<&Hook>, scene: &Scene) -> Vec<(String, String)>;

    /// The process for a hook, with `args` after its own. The error says why the host starts nothing.
    fn start(
        &self,
        hook: &Hook,
        command: &Command,
        args: &[String],
        scene: &Scene,
    ) -> Result<Start, String>;

    fn terms(&self, hook: &Hook) -> Terms;

    /// What it makes of one hook's run.
    fn read(&self, event: &Event, terms: &Terms, ended: &Ended<'_>) -> Answer;

    /// Changes the payload for the next hook, where hooks run in turn.
    fn pass_on(&self, _answer: &Answer, _payload: &mut Value) {}
}

/// The terms on which a host runs one hook.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terms {
    pub time_limit: Duration,
    /// How long after its exit the host waits for its streams to close. `None` is until the time limit.
    pub linger: Option<Duration>,
    /// It runs in the background, and decides nothing.
    pub is_async: bool,
    /// Its failure blocks.
    pub fails_closed: bool,
    /// All hooks of the event run one after another.
    pub takes_turns: bool,
}

impl Terms {
    /// The limit that the entry's `timeout` gives in `unit`s, or else `default` seconds.
    pub(super) fn of(hook: &Hook, unit: Duration, default: f64) -> Self {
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
    pub(super) fn with_switches(self, hook: &Hook) -> Self {
        let is_async = hook.handler.get("async").and_then(|node| node.as_bool()) == Some(true);
        Self {
            is_async,
            fails_closed: hook.handler.text("onFailure") == Some("block"),
            ..self
        }
    }
}

/// The point of a session at which an event happens, whatever its host calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Start,
    Prompt,
    BeforeTool,
    Permission,
    AfterTool,
    Stop,
    Other,
}

impl Event {
    pub fn stage(&self) -> Stage {
        match self.name {
            "SessionStart" | "SubagentStart" => Stage::Start,
            "UserPromptSubmit" | "UserPromptExpansion" | "BeforeAgent" => Stage::Prompt,
            "PreToolUse" | "BeforeTool" => Stage::BeforeTool,
            "PermissionRequest" => Stage::Permission,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => Stage::AfterTool,
            "Stop" | "SubagentStop" | "AfterAgent" => Stage::Stop,
            _ => Stage::Other,
        }
    }
}
