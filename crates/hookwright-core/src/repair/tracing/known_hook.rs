//! What is kept of a hook, so that the record of a run can be given its id and be read as its host reads it.
//!
//! An entry cannot carry the id: two entries with one command would then differ, and their host would run both.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwright_protocol::wrapped::{LauncherOptions, OriginalCommand, WrappedCommand};
use hookwright_run::state::file_name_for;
use serde::{Deserialize, Serialize};

use crate::hosts::host;
use crate::hosts::runtime::RunLimits;
use crate::model::Hook;

const MAX_COMMAND_CHARS: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownHook {
    pub id: String,
    pub host: String,
    /// Such as "plugin demo@market" or "user settings".
    pub owner: String,
    pub event: String,
    pub matcher: String,
    /// The start of the author's command.
    pub command: String,
    /// The [`command_key`] of each text by which hookwright may get to know of a run.
    pub keys: Vec<String>,
    pub plugin_root: Option<PathBuf>,
    /// The only project in which it runs, if it belongs to one.
    pub project: Option<PathBuf>,
    pub is_async: bool,
    pub fails_closed: bool,
    pub time_limit_ms: Option<u64>,
    /// How long its host waits for output that a background child keeps open. `None` is until the time limit.
    pub linger_ms: Option<u64>,
}

impl KnownHook {
    pub fn new(hook: &Hook, project: Option<&Path>) -> Self {
        let limits = host(hook.host).runtime().run_limits(hook);
        let mut texts = vec![hook.summary()];
        if let Some(command) = &hook.command {
            texts.push(command.untraced().to_text());
            texts.extend(command.built_in_args().map(|args| args.join(" ")));
        }
        texts.dedup();
        Self {
            id: hook.id.clone(),
            host: hook.host.as_str().into(),
            owner: hook.file.hook_source.display_name(),
            event: hook.event.clone(),
            matcher: hook.matcher_text().into(),
            command: hook.summary().chars().take(MAX_COMMAND_CHARS).collect(),
            keys: texts.iter().map(|text| command_key(text)).collect(),
            plugin_root: hook.plugin().map(|plugin| plugin.root.clone()),
            project: project.map(Path::to_owned),
            is_async: limits.is_async,
            fails_closed: limits.fails_closed,
            time_limit_ms: limits.time_limit.as_millis().try_into().ok(),
            linger_ms: limits.linger.map(|it| it.as_millis() as u64),
        }
    }

    pub fn limits(&self) -> RunLimits {
        RunLimits {
            time_limit: self
                .time_limit_ms
                .map_or(Duration::MAX, Duration::from_millis),
            linger: self.linger_ms.map(Duration::from_millis),
            is_async: self.is_async,
            fails_closed: self.fails_closed,
            ..RunLimits::default()
        }
    }
}

/// Stands for a command in a record, which so holds nothing of its text.
pub fn command_key(text: &str) -> String {
    file_name_for(text)
}

/// Stands for what the launcher does around a command. Where it does nothing, a record has no such key.
pub fn form_key(options: &LauncherOptions) -> String {
    let bare = WrappedCommand {
        host: None,
        dialect: None,
        options: options.clone(),
        command: OriginalCommand::ExecForm(Vec::new()),
    };
    file_name_for(&bare.to_args().join(" "))
}
