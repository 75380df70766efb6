//! Lets a hook take the launcher's place, with the launcher's own streams.

use std::process::ExitCode;

use super::answer::{self, LaunchFailure};
use super::hook::PreparedHook;
use super::payload::PendingPayload;
use crate::process::{self, ProcessSpec};

pub(super) fn exec_hook(hook: &PreparedHook, process: &ProcessSpec) -> ExitCode {
    match process::exec_or_wait(process.to_command()) {
        Ok(exit) => process::exit_like(exit),
        Err(error) => answer::report_failure(
            hook,
            &LaunchFailure::spawn_failed(process, &error),
            &PendingPayload::read_fields_from_stdin(),
        ),
    }
}
