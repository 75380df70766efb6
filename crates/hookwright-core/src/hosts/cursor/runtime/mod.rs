//! What Cursor sends to a hook and makes of its answer. The rules ask; no hook is ever run for Cursor.

mod verdict;

use std::sync::LazyLock;

use hookwright_protocol::{Event, HostName};

use super::Cursor;
use crate::hosts::runtime::{Answer, HookExit, HostRuntime, RunLimits, SamplePayloads};
use crate::model::Hook;

impl HostRuntime for Cursor {
    fn host_name(&self) -> HostName {
        HostName::Cursor
    }

    /// These are put together from the documentation and the source, and were not captured.
    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        RunLimits::from_entry(hook, 60.0)
    }

    fn interpret(&self, event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer {
        verdict::interpret(event, limits.fails_closed, exit)
    }
}
