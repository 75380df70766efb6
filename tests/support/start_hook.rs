//! Starts a hook's entry as Claude Code does on Unix, with no help from hookwright.

use std::path::Path;

use serde_json::{Value, json};

use super::output::{Output, feed};
use super::sandbox::Sandbox;

impl Sandbox {
    /// Puts a shell command to the `handler` of a PreToolUse hook, which belongs to `plugin` if there is one.
    pub fn start_hook(
        &self,
        handler: &Value,
        plugin: Option<&Path>,
        shell_command: &str,
    ) -> Output {
        let (text, root) = (
            handler["command"].as_str().unwrap(),
            plugin.map(|root| root.to_str().unwrap()),
        );
        let paste = |word: &str| word.replace("${CLAUDE_PLUGIN_ROOT}", root.unwrap_or_default());
        let (program, args) = match handler["args"].as_array() {
            Some(args) => (
                paste(text),
                args.iter()
                    .map(|word| paste(word.as_str().unwrap()))
                    .collect(),
            ),
            None => ("/bin/sh".to_owned(), vec!["-c".to_owned(), text.to_owned()]),
        };
        // Through `env`, a program that cannot start gives an exit code.
        let mut command = self.command("/usr/bin/env");
        command
            .arg(program)
            .args(args)
            .env("CLAUDE_PROJECT_DIR", &self.project);
        command.envs(root.map(|root| ("CLAUDE_PLUGIN_ROOT", root)));
        let payload = json!({
            "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Bash",
            "tool_input": {"command": shell_command},
        });
        feed(&mut command, payload.to_string())
    }
}
