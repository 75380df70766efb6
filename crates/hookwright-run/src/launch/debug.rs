//! Explains the launcher's decisions on stderr.

use std::io::{self, Write};

use crate::runtime::{Environment, sanitize_line};

/// Says why something was decided, under `HOOKWRIGHT_DEBUG=1`.
pub(super) fn debug_log(environment: &Environment, decision: impl FnOnce() -> String) {
    if environment
        .var("HOOKWRIGHT_DEBUG")
        .is_some_and(|value| value != "0")
    {
        let _ = writeln!(io::stderr(), "hookwright: {}", sanitize_line(&decision()));
    }
}
