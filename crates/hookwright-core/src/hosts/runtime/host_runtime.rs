//! What `fire` asks of a host in order to run hooks as it would.

use std::path::PathBuf;
use std::time::Duration;

use hookwright_protocol::{Event, HostName, answer};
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

    /// The events whose hooks run when this one happens, in the order that holds within a file.
    fn spellings(&self, event: &'static Event) -> Vec<&'static Event> {
        vec![event]
    }

    /// The payload of `from` as the hooks of `to`, one of its [`Self::spellings`], get it.
    fn respell_payload(&self, payload: &Value, _from: &Event, _to: &Event) -> Value {
        payload.clone()
    }

    /// All that a matcher is compared with, where the payload's matcher field holds `subject`.
    fn matcher_subjects(&self, _event: &Event, _payload: &Value, subject: &str) -> Vec<String> {
        let aliases = self.host_name().spec().aliases_of(subject).into_iter();
        aliases.chain([subject]).map(String::from).collect()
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
        let (variables, folder) = (
            self.variables(Some(hook), dirs),
            self.working_dir(hook, dirs),
        );
        process::process_spec(hook, command, args, variables, &folder, dirs)
    }

    fn working_dir(&self, _hook: &Hook, dirs: &SessionDirs) -> PathBuf {
        dirs.project.clone()
    }

    /// A script that the host gives its exec bit before it starts this process, from the working directory.
    fn script_made_executable(&self, _process: &ProcessSpec) -> Option<PathBuf> {
        None
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits;

    /// What it makes of one hook's run.
    fn interpret(&self, event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer;

    /// Changes the payload for the next hook, where hooks run in turn.
    fn update_payload(&self, _event: &Event, _answer: &Answer, _payload: &mut Value) {}

    /// Whether it tells the user that a hook has failed.
    fn shows_failures(&self) -> bool {
        true
    }

    /// How a hook gives the model a text, at the events that take one.
    fn context_answer(&self, event: &Event, text: &str) -> Value {
        answer::context(event.name, text)
    }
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
