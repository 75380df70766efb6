//! How Claude Code chooses and starts hooks.

mod condition;
mod verdict;

use std::sync::LazyLock;
use std::time::Duration;

use hookwright_protocol::{Event, HostName};
use hookwright_run::process::ProcessSpec;
use serde_json::Value;

use super::{Claude, roots};
use crate::hosts::runtime::{
    Answer, CannotStart, HookExit, HostRuntime, RunLimits, SamplePayloads, SessionDirs, Variables,
    process,
};
use crate::model::{Hook, HookCommand};

const EVENTS_WITH_ENV_FILE: [&str; 4] = ["SessionStart", "Setup", "CwdChanged", "FileChanged"];

impl HostRuntime for Claude {
    fn host_name(&self) -> HostName {
        HostName::Claude
    }

    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn serialize_payload(&self, payload: &Value) -> String {
        format!("{payload}\n")
    }

    fn skip_reason(&self, hook: &Hook, payload: &Value, dirs: &SessionDirs) -> Option<String> {
        let rule = hook.condition()?;
        (!condition::rule_matches(rule, payload, dirs))
            .then(|| format!("its condition `{rule}` does not hold"))
    }

    fn variables(&self, hook: Option<&Hook>, dirs: &SessionDirs) -> Variables {
        let folders = hook
            .map(|hook| roots::plugin_folders(&hook.file))
            .unwrap_or_default();
        let mut variables = process::exported_variables(HostName::Claude, folders, dirs);
        let mut add = |name: &str, value: &str| variables.push((name.into(), value.into()));
        add("CLAUDECODE", "1");
        add("CLAUDE_CODE_ENTRYPOINT", "cli");
        add("CLAUDE_PID", &std::process::id().to_string());
        add("AI_AGENT", "claude-code_2-1-358_harness");
        add("NoDefaultCurrentDirectoryInExePath", "1");
        if hook.is_some_and(|hook| EVENTS_WITH_ENV_FILE.contains(&hook.event.as_str())) {
            add(
                "CLAUDE_ENV_FILE",
                &dirs.session.join("exports.sh").to_string_lossy(),
            );
        }
        variables
    }

    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        dirs: &SessionDirs,
    ) -> Result<ProcessSpec, CannotStart> {
        let text = command.node.as_str().unwrap_or_default();
        let own_args = command.args.as_ref().and_then(|args| args.as_strings());
        let names = |word: &str| {
            text.contains(word) || own_args.iter().flatten().any(|arg| arg.contains(word))
        };
        if let Some(name) = roots::refused_placeholder(&hook.file, names) {
            return Err(CannotStart::PluginOnlyVariable(name));
        }
        if names("${user_config.") {
            return Err(CannotStart::PluginOption(HostName::Claude));
        }
        let variables = self.variables(Some(hook), dirs);
        process::process_spec(hook, command, args, variables, &dirs.project, dirs)
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        let default = match hook.event.as_str() {
            "UserPromptSubmit" => 30.0,
            "MessageDisplay" => 10.0,
            "SessionEnd" => 1.5,
            _ => 600.0,
        };

        RunLimits {
            linger: Some(Duration::from_millis(500)),
            ..RunLimits::from_entry(hook, default)
        }
    }

    fn interpret(&self, event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer {
        verdict::interpret(event, limits, exit)
    }
}
