//! Running hookwright in a sandbox.

use std::process::Command;

use super::output::{Output, feed};
use super::sandbox::Sandbox;

/// The binary that cargo built for this test run.
pub const PRODUCT: &str = env!("CARGO_BIN_EXE_hookwright");

impl Sandbox {
    /// Runs hookwright with an empty stdin.
    pub fn run(&self, args: &[&str]) -> Output {
        self.run_with_stdin(args, "")
    }

    pub fn run_with_stdin(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        feed(&mut self.hookwright(args), stdin)
    }

    /// The command, not yet started: change its variables or folder, then [`feed`] or spawn it.
    pub fn hookwright(&self, args: &[&str]) -> Command {
        let mut command = self.command(PRODUCT);
        command.args(args);
        command
    }
}
