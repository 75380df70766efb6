//! Starts a hook's entry as Claude Code does, with no help from hookwright.

use std::path::Path;

use serde_json::{Value, json};

use super::output::{Output, feed};
use super::paths::slashed;
use super::sandbox::Sandbox;

impl Sandbox {
    /// Asks the `handler` of a PreToolUse hook about a shell command. The hook belongs to `plugin` if there is one.
    pub fn start_hook(
        &self,
        handler: &Value,
        plugin: Option<&Path>,
        shell_command: &str,
    ) -> Output {
        let (text, root) = (handler["command"].as_str().unwrap(), plugin.map(slashed));
        let paste =
            |word: &str| word.replace("${CLAUDE_PLUGIN_ROOT}", root.as_deref().unwrap_or_default());
        let mut command = match handler["args"].as_array() {
            Some(args) => {
                let mut command = self.command_in_exec_form(&paste(text));
                command.args(args.iter().map(|word| paste(word.as_str().unwrap())));
                command
            }
            None => match self.shell_prefix() {
                Some(prefix) => {
                    let mut command = self.command(prefix);
                    command.arg(text);
                    command
                }
                None => self.sh(text),
            },
        };
        command.env("CLAUDE_PROJECT_DIR", slashed(&self.project));
        command.envs(root.map(|root| ("CLAUDE_PLUGIN_ROOT", root)));
        let payload = json!({
            "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Bash",
            "tool_input": {"command": shell_command},
        });
        feed(&mut command, payload.to_string())
    }

    /// The program that the project's local settings put before each command.
    fn shell_prefix(&self) -> Option<String> {
        let local = std::fs::read(self.project.join(".claude/settings.local.json")).ok()?;
        let settings: Value = serde_json::from_slice(&local).ok()?;
        Some(settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str()?.into())
    }

    fn command_in_exec_form(&self, program: &str) -> std::process::Command {
        if cfg!(windows) {
            return self.command(program);
        }
        // Through `env`, a program that cannot start gives an exit code.
        let mut command = self.command("/usr/bin/env");
        command.arg(program);
        command
    }
}
