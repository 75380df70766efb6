//! What `fire` asks of a host in order to run hooks as it would.

use std::time::Duration;

use hookwright_protocol::{Event, HostName};
use hookwright_run::process::ProcessSpec;
use serde_json::Value;

use super::answer::{Answer, HookExit};
use super::process::{self, CannotStart, Variables};
use super::samples::SamplePayloads;
use super::session_dirs::SessionDirs;
use crate::hosts::invocation::PluginFolders;
use crate::model::{Hook, HookCommand};

pub trait HostRuntime: Sync {
    fn host_name(&self) -> HostName;

    fn samples(&self) -> &'static SamplePayloads;

    /// The payload as hooks read it.
    fn serialize_payload(&self, payload: &Value) -> String {
        payload.to_string()
    }

    /// The other names by which a matcher finds a tool.
    fn tool_aliases(&self, tool: &str) -> Vec<&'static str> {
        self.host_name().spec().aliases_of(tool)
    }

    /// Why a hook whose matcher matches is not started all the same.
    fn skip_reason(&self, _hook: &Hook, _payload: &Value, _dirs: &SessionDirs) -> Option<String> {
        None
    }

    /// What it adds to a hook's environment.
    fn variables(&self, hook: Option<&Hook>, dirs: &SessionDirs) -> Variables {
        let folders = hook.map(PluginFolders::of).unwrap_or_default();
        process::exported_variables(self.host_name(), folders, dirs)
    }

    /// The process for a hook, with `args` after its own.
    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        dirs: &SessionDirs,
    ) -> Result<ProcessSpec, CannotStart> {
        process::process_spec(hook, command, args, self.variables(Some(hook), dirs), dirs)
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits;

    /// What it makes of one hook's run.
    fn interpret(&self, event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer;

    /// Changes the payload for the next hook, where hooks run in turn.
    fn update_payload(&self, _answer: &Answer, _payload: &mut Value) {}
}

/// How long a host lets one hook run, and how far it waits for it.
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
    /// The limits that the hook's entry gives, with `default_seconds` where it has no timeout.
    pub(in crate::hosts) fn from_entry(hook: &Hook, default_seconds: f64) -> Self {
        Self {
            time_limit: hook
                .handler
                .timeout
                .unwrap_or(Duration::from_secs_f64(default_seconds)),
            is_async: hook.handler.is_async,
            fails_closed: hook.handler.blocks_on_failure,
            ..Self::default()
        }
    }
}
