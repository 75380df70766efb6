//! The stop guard's settings: its flags, and the variables that it shares with stop-guard.

use std::io::{self, Write};
use std::path::PathBuf;

use hookwright_core::hosts::stop_guard;
use hookwright_run::runtime::Environment;

use crate::leak::StrayTokens;

pub const MAX_RETRIES: u32 = 3;

#[derive(Debug)]
pub struct StopSettings {
    pub environment: Environment,
    pub tokens: StrayTokens,
    /// How many retries may be asked for without a tool call between them.
    pub max_retries: u32,
    pub only_observes: bool,
    pub(super) is_disabled: bool,
    pub(super) rescues_empty_turns: bool,
    /// `None` for no log.
    pub(super) log_path: Option<PathBuf>,
    pub(super) logs_paths: bool,
    is_debug: bool,
}

impl StopSettings {
    /// As in stop-guard, a switch is on for any value that is not empty, even `0`.
    pub fn new(environment: Environment, observe: bool, retries: u32) -> StopSettings {
        let is_on = |name: &str| environment.var(name).is_some();
        StopSettings {
            tokens: StrayTokens::from_list(
                environment.var_str("STOP_GUARD_TOKENS").unwrap_or_default(),
            ),
            max_retries: retries,
            only_observes: observe || is_on("STOP_GUARD_OBSERVE"),
            is_disabled: is_on("STOP_GUARD_DISABLE"),
            rescues_empty_turns: !is_on("STOP_GUARD_NO_EMPTY_TURN"),
            log_path: (!is_on("STOP_GUARD_NOLOG")).then(|| log_file(&environment)),
            logs_paths: is_on("STOP_GUARD_LOG_PATHS"),
            is_debug: is_on("STOP_GUARD_DEBUG")
                || environment
                    .var("HOOKWRIGHT_DEBUG")
                    .is_some_and(|on| on != "0"),
            environment,
        }
    }

    pub fn log_debug(&self, decision: &str) {
        if self.is_debug {
            print_to_stderr(decision);
        }
    }
}

/// Empty when the variable is, or when there is no home: writing then fails, with the usual warning.
fn log_file(environment: &Environment) -> PathBuf {
    let named = environment
        .variables()
        .find(|(name, _)| *name == "STOP_GUARD_LOG")
        .map(|(_, file)| file.into());
    named
        .or_else(|| Some(stop_guard::default_log_path(&environment.home()?)))
        .unwrap_or_default()
}

/// Writes a line to stderr, under the prefix that stop-guard's users search for.
pub(super) fn print_to_stderr(message: &str) {
    let _ = writeln!(
        io::stderr(),
        "[stop-guard] {}",
        message.replace(char::is_control, " ")
    );
}
