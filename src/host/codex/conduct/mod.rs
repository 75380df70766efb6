//! How Codex starts hooks.

mod verdict;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hookwright_run::machine::process::Start;
use hookwright_run::machine::{Dialect, Os, base_name, powershell};

use super::Codex;
use crate::hook::{Command, Hook};
use crate::host::Event;
use crate::host::conduct::{Answer, Conduct, Ended, Samples, Scene, Terms, paste, with_args};

const ROOTS: [&str; 4] = [
    "PLUGIN_ROOT",
    "CLAUDE_PLUGIN_ROOT",
    "PLUGIN_DATA",
    "CLAUDE_PLUGIN_DATA",
];
/// Only the Windows build adds this.
const KEEP_EXIT_CODE: &str =
    "\nif ($?) { exit 0 }\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\nexit 1";

impl Conduct for Codex {
    fn samples(&self) -> &'static Samples {
        static SAMPLES: LazyLock<Samples> =
            LazyLock::new(|| Samples::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn aliases(&self, tool: &str) -> Vec<&'static str> {
        super::events::ALIASES
            .iter()
            .filter(|(_, own)| *own == tool)
            .map(|(alias, _)| *alias)
            .collect()
    }

    fn variables(&self, hook: Option<&Hook>, scene: &Scene) -> Vec<(String, String)> {
        let Some(plugin) = hook.and_then(Hook::plugin) else {
            return Vec::new();
        };
        let (root, data) = (plugin.root.as_path(), scene.data_of(plugin));
        let folders = [root, root, data, data].map(|folder| folder.to_string_lossy().into_owned());
        ROOTS.map(String::from).into_iter().zip(folders).collect()
    }

    fn start(
        &self,
        hook: &Hook,
        command: &Command,
        args: &[String],
        scene: &Scene,
    ) -> Result<Start, String> {
        let variables = self.variables(Some(hook), scene);
        let text = paste(
            command.node.as_str().unwrap_or_default(),
            &ROOTS,
            &variables,
        );
        let program = shell(scene);
        let is_powershell = matches!(
            &*base_name(&program.to_string_lossy()),
            "pwsh" | "powershell"
        );
        let mut start = scene.start(program, &variables);
        if is_powershell {
            let ending = if scene.environment.os() == Os::Windows {
                KEEP_EXIT_CODE
            } else {
                ""
            };
            start.push([
                "-NoProfile",
                "-Command",
                &(with_args(&text, args, Dialect::Pwsh) + ending),
            ]);
        } else {
            start.push(["-c", &with_args(&text, args, Dialect::Sh)]);
        }
        Ok(start)
    }

    fn terms(&self, hook: &Hook) -> Terms {
        let time_limit = Duration::from_secs(super::fingerprint::seconds(hook));
        let terms = Terms {
            time_limit,
            ..Terms::default()
        }
        .with_switches(hook);
        Terms {
            is_async: terms.is_async && hook.event != "SessionEnd",
            ..terms
        }
    }

    fn read(&self, event: &Event, terms: &Terms, ended: &Ended<'_>) -> Answer {
        verdict::read(event, terms, ended)
    }
}

/// The account's shell if Codex knows it, and else the first of those that it falls back on.
fn shell(scene: &Scene) -> PathBuf {
    static LISTED: LazyLock<Option<PathBuf>> = LazyLock::new(listed_shell);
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
fn listed_shell() -> Option<PathBuf> {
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
