//! How Codex starts hooks.

mod verdict;

use std::sync::LazyLock;
use std::time::Duration;

use hookwright_protocol::{Event, HostName};

use super::Codex;
use crate::hosts::runtime::{Answer, HookExit, HostRuntime, RunLimits, SamplePayloads};
use crate::model::Hook;

impl HostRuntime for Codex {
    fn host_name(&self) -> HostName {
        HostName::Codex
    }

    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        RunLimits {
            time_limit: Duration::from_secs(super::fingerprint::effective_timeout_seconds(hook)),
            is_async: hook.handler.is_async && hook.event != "SessionEnd",
            fails_closed: hook.handler.blocks_on_failure,
            ..RunLimits::default()
        }
    }

    fn interpret(&self, event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer {
        verdict::interpret(event, limits, exit)
    }
}
