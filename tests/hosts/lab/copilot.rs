//! The real GitHub Copilot CLI, which runs Claude Code's hook files.

use super::model::Model;
use super::session::Session;
use super::start::{host_command, model_log};
use crate::support::{Sandbox, feed};

pub struct Copilot<'a>(pub &'a Sandbox);

impl Copilot<'_> {
    /// One headless turn. It keeps no record of single hooks: `output` is what its user sees.
    pub fn turn(&self, model: &Model) -> Session {
        self.turn_with(model, &[])
    }

    /// The same with more flags, such as `--plugin-dir`.
    pub fn turn_with(&self, model: &Model, flags: &[&str]) -> Session {
        let mut command = host_command("copilot", self.0, model, &[]);
        let output = feed(
            command
                .args(flags)
                .args(["--allow-all-tools", "--trust-folder", "-p", "hi"]),
            "",
        );
        Session::new(output, Vec::new(), Vec::new(), &model_log(self.0))
    }
}
