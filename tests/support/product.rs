//! Running hookwright in a sandbox.

use std::path::PathBuf;
use std::process::Command;

use super::folder::Folder;
use super::output::{Output, feed};
use super::sandbox::{Sandbox, exe};

/// The binary that cargo built for this test run.
pub const PRODUCT: &str = env!("CARGO_BIN_EXE_hookwright");

impl Folder {
    /// Copies hookwright here as the program `name`.
    pub fn copy_product(&self, name: &str) -> PathBuf {
        self.script(
            exe(name),
            std::fs::read(PRODUCT).expect("cargo has built it"),
        )
    }
}

impl Sandbox {
    /// The copy of hookwright in the state folder, which repaired hooks start.
    pub fn launcher(&self) -> PathBuf {
        self.home.join(exe(".hookwright/bin/hookwright"))
    }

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
