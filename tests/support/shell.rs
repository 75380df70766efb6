//! Running a text in a Unix shell, which on Windows is Git Bash.

use std::process::Command;

use super::sandbox::{Sandbox, git_bash};

impl Sandbox {
    /// The shell that Claude Code gives a hook's command to, set to run `text`.
    pub fn sh(&self, text: &str) -> Command {
        self.unix_shell("/bin/sh", text)
    }

    /// Bash, set to run `text`.
    pub fn bash(&self, text: &str) -> Command {
        self.unix_shell("bash", text)
    }

    fn unix_shell(&self, name_on_unix: &str, text: &str) -> Command {
        if cfg!(windows) {
            // Git Bash splits and expands its command line by rules of its own, so the text travels in a variable.
            let mut command = self.command(git_bash());
            command
                .args(["-c", "eval \"$SANDBOX_TEXT\""])
                .env("SANDBOX_TEXT", text);
            return command;
        }
        let mut command = self.command(name_on_unix);
        command.args(["-c", text]);
        command
    }
}
