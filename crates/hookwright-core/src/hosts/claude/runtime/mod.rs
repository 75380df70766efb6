//! How Claude Code chooses and starts hooks.

mod condition;
mod verdict;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hookwright_protocol::{Dialect, Os};
use hookwright_run::process::ProcessSpec;
use hookwright_run::runtime::{powershell, read_head};
use serde_json::Value;

use super::{Claude, roots};
use crate::hosts::Event;
use crate::hosts::runtime::{
    Answer, HookExit, HostRuntime, RunLimits, SESSION_ID, SamplePayloads, SessionDirs,
    append_quoted_args, substitute_variables,
};
use crate::model::{Hook, HookCommand};

const ROOT_VARIABLES: [&str; 3] = [
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_PROJECT_DIR",
];
const POWERSHELL_FLAGS: [&str; 5] = [
    "-NoProfile",
    "-NonInteractive",
    "-ExecutionPolicy",
    "Bypass",
    "-Command",
];
const KEEP_EXIT_2: &str = "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }";

type Variables = Vec<(String, String)>;

impl HostRuntime for Claude {
    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn serialize_payload(&self, payload: &Value) -> String {
        format!("{payload}\n")
    }

    fn tool_aliases(&self, tool: &str) -> Vec<&'static str> {
        if tool == "Agent" {
            vec!["Task"]
        } else {
            Vec::new()
        }
    }

    fn skip_reason(&self, hook: &Hook, payload: &Value, scene: &SessionDirs) -> Option<String> {
        let rule = hook.handler.get_str("if")?;
        (!condition::rule_matches(rule, payload, scene))
            .then(|| format!("its condition `{rule}` does not hold"))
    }

    fn variables(&self, hook: Option<&Hook>, scene: &SessionDirs) -> Variables {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut variables = vec![
            ("CLAUDE_PROJECT_DIR", text(&scene.project)),
            ("CLAUDECODE", "1".into()),
            ("CLAUDE_CODE_SESSION_ID", SESSION_ID.into()),
            ("CLAUDE_CODE_ENTRYPOINT", "cli".into()),
            ("CLAUDE_PID", std::process::id().to_string()),
            ("AI_AGENT", "claude-code_2-1-358_harness".into()),
            ("NoDefaultCurrentDirectoryInExePath", "1".into()),
        ];
        if let Some(root) = hook.and_then(|hook| roots::plugin_root(&hook.file)) {
            variables.push(("CLAUDE_PLUGIN_ROOT", text(root)));
        }
        if let Some(data) = hook.and_then(|hook| roots::plugin_data(&hook.file)) {
            variables.push((
                "CLAUDE_PLUGIN_DATA",
                text(scene.plugin_data.as_deref().unwrap_or(data)),
            ));
        }
        if hook.is_some_and(|hook| {
            ["SessionStart", "Setup", "CwdChanged", "FileChanged"].contains(&&*hook.event)
        }) {
            variables.push(("CLAUDE_ENV_FILE", text(&scene.session.join("exports.sh"))));
        }
        variables
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect()
    }

    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        scene: &SessionDirs,
    ) -> Result<ProcessSpec, String> {
        let (text, variables) = (
            command.node.as_str().unwrap_or_default(),
            self.variables(Some(hook), scene),
        );
        let own_args = command.args.as_ref().and_then(|args| args.as_strings());
        let names = |word: &str| {
            text.contains(word) || own_args.iter().flatten().any(|arg| arg.contains(word))
        };
        if let Some(name) = roots::refused_placeholder(&hook.file, names) {
            return Err(format!(
                "it names {name}, which only a plugin's own hooks get"
            ));
        }
        if names("${user_config.") {
            return Err(
                "it uses a plugin option, which only Claude Code itself can fill in".into(),
            );
        }
        let Some(own_args) = own_args else {
            return shell_form_process(text, command.shell, args, variables, scene);
        };
        let mut start = scene.process_spec(
            resolve_exec_program(
                &substitute_variables(text, &ROOT_VARIABLES, &variables),
                scene,
            )?,
            &variables,
        );
        start.push_args(
            own_args
                .iter()
                .map(|arg| substitute_variables(arg, &ROOT_VARIABLES, &variables)),
        );
        start.push_args(args);
        Ok(start)
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        let default = match hook.event.as_str() {
            "UserPromptSubmit" => 30.0,
            "MessageDisplay" => 10.0,
            "SessionEnd" => 1.5,
            _ => 600.0,
        };
        let terms = RunLimits::from_timeout(hook, Duration::from_secs(1), default)
            .with_async_and_on_failure(hook);
        RunLimits {
            linger: Some(Duration::from_millis(500)),
            ..terms
        }
    }

    fn interpret(&self, event: &Event, terms: &RunLimits, ended: &HookExit<'_>) -> Answer {
        verdict::interpret(event, terms, ended)
    }
}

/// An exec-form program. No shell is there to run a script that has no `#!` line.
fn resolve_exec_program(name: &str, scene: &SessionDirs) -> Result<PathBuf, String> {
    let finder = scene.finder();
    let found = if name.contains(['/', '\\']) {
        finder.program_at(&scene.project.join(name))
    } else {
        finder.on_path(name)
    };
    let path = found.ok_or_else(|| format!("{name} does not exist, or is not executable"))?;
    let is_bare_text = |head: Vec<u8>| !head.starts_with(b"#!") && !head.contains(&0);
    match scene.environment.os() {
        Os::Windows
            if name.contains(['/', '\\'])
                && read_head(&path).is_ok_and(|head| !head.starts_with(b"MZ")) =>
        {
            Err(format!(
                "{name} is a script, and Windows starts only programs"
            ))
        }
        Os::Linux | Os::Macos if read_head(&path).is_ok_and(is_bare_text) => {
            Err(format!("{name} does not start with a #! line"))
        }
        _ => Ok(path),
    }
}

fn shell_form_process(
    text: &str,
    shell: Option<Dialect>,
    args: &[String],
    mut variables: Variables,
    scene: &SessionDirs,
) -> Result<ProcessSpec, String> {
    let is_windows = scene.environment.os() == Os::Windows;
    let bash = if is_windows {
        scene.finder().git_bash()
    } else {
        Some("/bin/sh".into())
    };
    if shell == Some(Dialect::Pwsh) || (shell.is_none() && bash.is_none()) {
        let name = |text: String, root: &&str| {
            text.replace(&format!("${{{root}}}"), &format!("${{env:{root}}}"))
        };
        let program = powershell::choose(&scene.environment, |path| Path::new(path).exists());
        let mut start = scene.process_spec(program.into(), &variables);
        start.push_args(POWERSHELL_FLAGS);
        start.push_args([ROOT_VARIABLES
            .iter()
            .fold(append_quoted_args(text, args, Dialect::Pwsh), name)
            + KEEP_EXIT_2]);
        return Ok(start);
    }
    let mut text = append_quoted_args(text, args, Dialect::Sh);
    if is_windows {
        for (_, value) in variables
            .iter_mut()
            .filter(|(name, _)| ROOT_VARIABLES.contains(&name.as_str()))
        {
            *value = value.replace('\\', "/");
        }
        if first_word(&text).ends_with(".sh") {
            text.insert_str(0, "bash ");
        }
    }
    let mut start = scene.process_spec(
        bash.ok_or("it asks for bash, and Git for Windows is not installed")?,
        &variables,
    );
    start.push_args(["-c", &text]);
    Ok(start)
}

fn first_word(text: &str) -> &str {
    let text = text.trim_start();
    let quoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    quoted.map_or(
        text.split_whitespace().next().unwrap_or_default(),
        |(word, _)| word,
    )
}
