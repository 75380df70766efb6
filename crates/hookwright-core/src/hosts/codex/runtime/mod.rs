//! How Codex starts hooks.

mod verdict;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hookwright_protocol::{Dialect, Os, program_name};
use hookwright_run::process::ProcessSpec;
use hookwright_run::runtime::powershell;

use super::Codex;
use crate::hosts::Event;
use crate::hosts::runtime::{
    Answer, HookExit, HostRuntime, RunLimits, SamplePayloads, SessionDirs, append_quoted_args,
    substitute_variables,
};
use crate::model::{Hook, HookCommand};

const ROOT_VARIABLES: [&str; 4] = [
    "PLUGIN_ROOT",
    "CLAUDE_PLUGIN_ROOT",
    "PLUGIN_DATA",
    "CLAUDE_PLUGIN_DATA",
];
/// Only the Windows build adds this.
const KEEP_EXIT_CODE: &str =
    "\nif ($?) { exit 0 }\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\nexit 1";

impl HostRuntime for Codex {
    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn tool_aliases(&self, tool: &str) -> Vec<&'static str> {
        super::events::ALIASES
            .iter()
            .filter(|(_, own)| *own == tool)
            .map(|(alias, _)| *alias)
            .collect()
    }

    fn variables(&self, hook: Option<&Hook>, scene: &SessionDirs) -> Vec<(String, String)> {
        let Some(plugin) = hook.and_then(Hook::plugin) else {
            return Vec::new();
        };
        let (root, data) = (plugin.root.as_path(), scene.plugin_data_dir(plugin));
        let folders = [root, root, data, data].map(|folder| folder.to_string_lossy().into_owned());
        ROOT_VARIABLES
            .map(String::from)
            .into_iter()
            .zip(folders)
            .collect()
    }

    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        scene: &SessionDirs,
    ) -> Result<ProcessSpec, String> {
        let variables = self.variables(Some(hook), scene);
        let text = substitute_variables(
            command.node.as_str().unwrap_or_default(),
            &ROOT_VARIABLES,
            &variables,
        );
        let program = hook_shell(scene);
        let is_powershell = matches!(
            &*program_name(&program.to_string_lossy()),
            "pwsh" | "powershell"
        );
        let mut start = scene.process_spec(program, &variables);
        if is_powershell {
            let ending = if scene.environment.os() == Os::Windows {
                KEEP_EXIT_CODE
            } else {
                ""
            };
            start.push_args([
                "-NoProfile",
                "-Command",
                &(append_quoted_args(&text, args, Dialect::Pwsh) + ending),
            ]);
        } else {
            start.push_args(["-c", &append_quoted_args(&text, args, Dialect::Sh)]);
        }
        Ok(start)
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        let time_limit = Duration::from_secs(super::fingerprint::effective_timeout_seconds(hook));
        let terms = RunLimits {
            time_limit,
            ..RunLimits::default()
        }
        .with_async_and_on_failure(hook);
        RunLimits {
            is_async: terms.is_async && hook.event != "SessionEnd",
            ..terms
        }
    }

    fn interpret(&self, event: &Event, terms: &RunLimits, ended: &HookExit<'_>) -> Answer {
        verdict::interpret(event, terms, ended)
    }
}

/// The account's shell if Codex knows it, and else the first of those that it falls back on.
fn hook_shell(scene: &SessionDirs) -> PathBuf {
    static LISTED: LazyLock<Option<PathBuf>> = LazyLock::new(passwd_shell);
    let fallbacks = match scene.environment.os() {
        Os::Windows => {
            return powershell::choose(&scene.environment, |path| Path::new(path).exists()).into();
        }
        Os::Macos => ["zsh", "bash"],
        Os::Linux => ["bash", "zsh"],
    };
    let is_known = |shell: &PathBuf| {
        ["bash", "zsh", "sh", "pwsh"]
            .iter()
            .any(|name| shell.ends_with(name))
    };
    let own = LISTED
        .clone()
        .or_else(|| scene.environment.var("SHELL").map(PathBuf::from))
        .filter(is_known);
    own.or_else(|| {
        fallbacks
            .iter()
            .find_map(|name| scene.finder().on_path(name))
    })
    .unwrap_or("/bin/sh".into())
}

/// This account's shell in `/etc/passwd`. Elsewhere than on Linux, a login puts the same in `SHELL`.
fn passwd_shell() -> Option<PathBuf> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let user = status
        .lines()
        .find_map(|line| line.strip_prefix("Uid:"))?
        .split_whitespace()
        .next()?;
    let accounts = std::fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts
        .lines()
        .find(|line| line.split(':').nth(2) == Some(user))?;
    account.rsplit(':').next().map(PathBuf::from)
}
