//! Copilot CLI's files, and Claude Code's as it reads them. `tests/hosts/copilot.rs` has the real host.

mod discovery;
#[cfg(unix)] // On Windows the host starts PowerShell. `tests/hosts/port.rs` has that.
mod repairs;

use crate::support::{Sandbox, Value, labels};

/// A trusted repository, on a machine that has Copilot CLI.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.copilot_trusts_project();
    sandbox
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox
        .run(&["status", "copilot", "--format", "json"])
        .json()
}

fn found(sandbox: &Sandbox) -> String {
    labels(&status(sandbox)).join(", ")
}
